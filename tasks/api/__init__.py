"""The public functions whose results can draw themselves: science and figures meet here."""
