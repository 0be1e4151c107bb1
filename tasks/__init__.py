"""The science: arrays in, arrays out. Never imports Ray or the runner."""
