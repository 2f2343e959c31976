"""The capisco-centroids plug-in."""
