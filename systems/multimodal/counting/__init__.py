"""From corpus files to counts of windows, parts of speech and grammatical contexts."""

from .counts import Counts
from .shards import count_corpus

__all__ = ["Counts", "count_corpus"]
