"""The published norms and picture tags that the models learn from and are judged by."""
