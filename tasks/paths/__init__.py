"""Path relevance, ranking methods and accuracy measures."""
