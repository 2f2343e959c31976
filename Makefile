PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# Tests pin torch, so that their results repeat and a CPU build can stand in.
TORCH ?= torch==2.13.0
BENCHMARKS ?= commands scoring reliability lookup neighbours multimodal contextual

.PHONY: demo test lint bench

demo: $(VENV)/core
	$(BIN)/concretext leaderboard submissions/sample --task sample

test: $(VENV)/dev
	$(BIN)/pytest $(PYTEST_ARGS)

lint: $(VENV)/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy harness baselines systems
	$(BIN)/lint-imports

bench: $(VENV)/dev
	$(BIN)/pip install --quiet --editable ".[bench]"
	for name in $(BENCHMARKS); do $(BIN)/python benchmarks/$$name.py || exit; done

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/core: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet "$(TORCH)" --editable ".[all,dev]"
	touch $@ $(VENV)/core
