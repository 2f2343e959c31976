"""Concreteness in context, from small local models that learned it from model-labelled items."""
