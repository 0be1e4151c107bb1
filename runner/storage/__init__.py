"""The results folder: a local path or a pyarrow.fs URI."""
