PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
IS_RECENT := -c 'import sys; sys.exit(sys.version_info < (3, 11))'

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

# The version is checked first, since pip would blame a dependency. A .venv of an old one is cleared.
.venv/.base: pyproject.toml
	@$(PYTHON) $(IS_RECENT) || { echo "eaexact needs Python 3.11 or later, and $(PYTHON) is" \
		"$$($(PYTHON) -V 2>&1): name another, as in make PYTHON=python3.12" >&2; exit 1; }
	@$(PYTHON) -m venv $$($(BIN)/python $(IS_RECENT) 2>/dev/null || echo --clear) .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.%: .venv/.base
	$(BIN)/pip install --quiet --editable ".[$*]"
	touch $@
