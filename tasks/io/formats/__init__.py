"""One file per format, each turning text into a `Listing`."""
