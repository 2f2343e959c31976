"""The paper's experiments: its evaluation sets, tables, figures and claims."""
