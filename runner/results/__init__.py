"""Tables, status and the report."""
