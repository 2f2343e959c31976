"""The Python API for runs: validate, pack, score, compare and rank."""
