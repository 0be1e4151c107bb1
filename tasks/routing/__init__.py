"""Checking BGP routes against a map of the Internet."""
