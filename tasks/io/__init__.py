"""Reading and writing tables and graphs."""
