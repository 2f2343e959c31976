"""From items that have no ratings yet to the lists of a survey."""
