"""From aligned arrays to metrics, intervals and tests. Needs numpy alone."""

METRICS = ("spearman", "pearson", "euclidean")
LOWER_IS_BETTER = ("euclidean",)
DEFAULT_RESAMPLES = 10_000
