"""From model-labelled items to the shipped weights."""
