"""The baseline-1 plug-in."""
