"""The baseline-2 plug-in."""
