"""One file per graph transform, each naming its class as `CHOICE`."""
