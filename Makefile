PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: prove test lint docs bench

prove: .venv/.base
	$(BIN)/eaexact prove

test: .venv/.test
	$(BIN)/pytest -n auto

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy eaexact proofs tests/end_to_end/typed_program.py
	$(BIN)/lint-imports

docs: .venv/.docs
	$(BIN)/python -m sphinx --quiet --fail-on-warning docs build/site

bench: .venv/.bench
	$(BIN)/python -m compileall -q eaexact # as an installed package is
	$(BIN)/python -m benchmarks $(ONLY)

# The version is checked first: pip would blame a dependency, and leave a .venv of that version.
.venv/.base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else \
		"eaexact needs Python 3.11 or later, and $(PYTHON) is %d.%d: " % sys.version_info[:2] + \
		"name another, as in `make PYTHON=python3.12`")'
	$(PYTHON) -m venv $(if $(wildcard $@),,--clear) .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.%: .venv/.base
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
