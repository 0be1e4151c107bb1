"""Where a study's graph comes from: a file, a URL or a generator."""
