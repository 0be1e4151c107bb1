"""The immutable graph, and ways to read, make and change one."""
