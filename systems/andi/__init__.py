"""The andi plug-in."""
