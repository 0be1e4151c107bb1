"""Missing links: predicting them, and judging a map by them and by other measures."""
