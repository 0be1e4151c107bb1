"""From any source to a graph. Other packages use it through `tasks.io.read`."""
