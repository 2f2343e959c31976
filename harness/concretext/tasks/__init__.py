"""Tasks, and the items and ratings of their splits."""

DEFAULT_TASK = "evalita2020"
