"""From a YAML file to validated cases."""
