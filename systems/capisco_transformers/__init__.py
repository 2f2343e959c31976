"""The capisco-transformers plug-in."""
