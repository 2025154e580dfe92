"""The service and the labelling page."""
