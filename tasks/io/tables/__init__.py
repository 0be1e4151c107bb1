"""From a file to a table of text. Other packages use it through `tasks.io.read`."""
