"""One file per kind of experiment, each naming its study as `STUDY`."""
