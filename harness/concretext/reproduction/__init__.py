"""Published results, obtained again: a task's roster of systems, or a plug-in's experiment."""
