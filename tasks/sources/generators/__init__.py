"""One file per graph generator, each naming its class as `CHOICE`."""
