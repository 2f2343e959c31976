"""Streaming readers for plain text, CoNLL-U and Google Syntactic N-gram files."""
