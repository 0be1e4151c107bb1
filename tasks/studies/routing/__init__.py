"""Studies of BGP routes."""
