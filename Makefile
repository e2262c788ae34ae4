# Each target sets up .venv first. Only Python 3.11+, git and make are needed.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-clients check docs plugins bench

demo: $(VENV)/.runs
	$(BIN)/python demo/story.py

test: $(VENV)/.develops
	$(BIN)/python -m pytest -q -n auto -rs

test-clients: $(VENV)/.develops
	$(BIN)/python -m pytest -q -rs tests/clients

check: $(VENV)/.develops
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/memory-lint --strict --no-cache

docs: $(VENV)/.runs
	$(BIN)/python docs/generate.py

plugins: $(VENV)/.runs
	$(BIN)/python plugins/generate.py

bench: $(VENV)/.runs
	$(BIN)/python benchmarks/speed.py $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.runs: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/.develops: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ $(VENV)/.runs
