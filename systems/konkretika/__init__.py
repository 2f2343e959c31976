"""The konkretika plug-in."""
