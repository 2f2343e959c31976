"""The non-capisco plug-in."""
