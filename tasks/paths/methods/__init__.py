"""Ways to rank nodes for a pair: one file each, whose `CHOICE` is a subclass of `Method`."""
