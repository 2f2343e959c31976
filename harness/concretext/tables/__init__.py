"""From a file, as people really save it, to a table of text cells."""
