"""The one reader behind every command and campaign."""
