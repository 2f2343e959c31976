"""Tasks, and the items and ratings of their splits."""
