"""Studies of biological pathways."""
