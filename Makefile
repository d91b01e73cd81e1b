# Each target installs what it needs, inside this folder.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/.tools/micropython/bin:$(PATH)

.PHONY: demo test lint bench hil micropython

demo: .venv/.user
	$(BIN)/pitlink demo

test: .venv/.dev micropython
	$(BIN)/pytest -n 3 --dist loadgroup $(ARGS)

lint: .venv/.dev typings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/mypy --config-file firmware/mypy.ini

bench: .venv/.dev micropython
	$(BIN)/python -m tools.bench $(ARGS)

# Flashes the board on PORT, and tests it. Nothing but a rig may be wired to it: docs/testing.md.
hil: .venv/.dev
	$(BIN)/python -m tests.hil.run --port "$(PORT)" $(if $(RIG),--rig "$(RIG)") $(ARGS)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.user: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/.user

typings: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --target $@ micropython-esp32-stubs

# Without it the tests still run, on CPython, and name the lane that they skipped.
micropython:
	@test -x .tools/micropython/bin/micropython || ! command -v micromamba >/dev/null \
	  || micromamba create --quiet --yes --prefix ./.tools/micropython -c conda-forge 'micropython>=1.27' \
	  || echo "MicroPython could not be installed"
