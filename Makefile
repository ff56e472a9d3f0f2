PYTHON ?= python3
VENV ?= .venv
# `opgen test` and the tests of compiled bindings use PyTorch if it is installed. TEST_FLAGS=--torch requires it.
TEST_FLAGS ?=
BIN := $(VENV)/bin
# The benchmark builds the last release from this commit. RELEASE=path names an installed `opgen` to use instead.
RELEASE_COMMIT := d3a9d40
RELEASE ?= build/release-$(RELEASE_COMMIT)/bin/opgen

.PHONY: render test torch refresh bench

render: $(VENV)/.installed
	$(BIN)/opgen render

test: $(VENV)/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/opgen check --strict
	$(BIN)/opgen test --strict $(TEST_FLAGS)
	$(BIN)/pytest -n auto

# Install PyTorch for `make test`. Set PIP_EXTRA_INDEX_URL to choose where its CPU build comes from.
torch: $(VENV)/.installed-dev
	$(BIN)/pip install --quiet torch==2.13.0

# Rewrite generated/ and the expectations of the end-to-end cases. Review the result with `git diff`.
refresh: $(VENV)/.installed-dev
	$(BIN)/opgen render
	$(BIN)/pytest --quiet tests/end_to_end --refresh

# OPS_NN=path names a checkout of ops-nn, for the rows about a real repo. The mutants need `make torch`.
bench: $(VENV)/.installed-dev $(RELEASE)
	$(BIN)/python tests/bench/speed.py "$(RELEASE)" $(if $(OPS_NN),--ops-nn "$(OPS_NN)")
	$(BIN)/python tests/bench/growth.py
	$(BIN)/python tests/bench/inference.py
	$(BIN)/python tests/bench/mutants.py

build/release-%/bin/opgen:
	$(PYTHON) -m venv build/release-$*
	git archive --output=build/release-$*/opgen.tar.gz --prefix=opgen/ $*
	build/release-$*/bin/pip install --quiet build/release-$*/opgen.tar.gz

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

# en_dtypes does not build everywhere. Without it, the tests of its two dtypes skip.
$(VENV)/.installed-dev: $(VENV)/.installed
	$(BIN)/pip install --quiet --editable '.[dev]'
	-$(BIN)/pip install --quiet en_dtypes
	touch $@
