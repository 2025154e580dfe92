"""A first config for a user's data, which `init` writes."""
