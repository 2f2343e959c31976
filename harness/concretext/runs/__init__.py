"""From a table to a validated run, aligned with its gold."""
