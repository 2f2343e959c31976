"""The paper's formulas: linguistic features, propagation and combination."""
