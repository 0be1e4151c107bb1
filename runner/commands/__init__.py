"""One file per group of commands, each listing its functions as `COMMANDS`."""
