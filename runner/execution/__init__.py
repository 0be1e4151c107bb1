"""Computing the missing stages, on Ray or in this process."""
