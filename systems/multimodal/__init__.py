"""The multi-modal semantic models of Hill, Reichart and Korhonen (2014), and a predictor built on them.

Data flows one way: `corpora` -> `counting` -> `model`, which `datasets` also feeds -> `study` or `predictor`.
"""
