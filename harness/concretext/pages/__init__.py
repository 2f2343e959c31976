"""Reports as web pages: one file each, with nothing to fetch."""
