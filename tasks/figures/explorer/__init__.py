"""The page on which a map is explored: its data, template, style and script modules."""
