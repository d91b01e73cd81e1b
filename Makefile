# Each target installs what it needs, inside this folder.
PYTHON ?= python3
BIN := .venv/bin
export PATH := $(CURDIR)/.tools/micropython/bin:$(PATH)

.PHONY: demo test lint bench soak hil counts micropython wasm rv32 wine wine-suite flightgear-2024

demo: .venv/.user
	$(BIN)/pitlink demo

test: .venv/.dev micropython wasm rv32
	$(BIN)/pytest -n 3 --dist loadgroup $(ARGS)

lint: .venv/.dev typings
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy
	$(BIN)/mypy --config-file firmware/mypy.ini
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32 host/pitlink/cli/windows.py

bench: .venv/.dev micropython rv32
	$(BIN)/python -m tools.benchmarks $(ARGS)

# Writes host/pitlink/parts/counts.json. Run it after a change to the firmware's speed.
counts: .venv/.dev rv32
	$(BIN)/python -m tools.rv32.table

# The fault scenarios at full length: docs/dev/reliability.md. SHARE=0.1 runs a tenth.
# Those on the wall clock mostly wait, so those on the simulated clock run beside them, and give way.
SOAK = PITLINK_SOAK=$(or $(SHARE),1) $(BIN)/python -m pytest --quiet --timeout 3600
soak: .venv/.dev micropython wasm
	$(SOAK) tests/soak/test_neighbours.py
	$(SOAK) -n 6 tests/soak/test_outages.py & outages=$$!; \
	  $(SOAK) -n 6 tests/soak/test_cut_flash.py & flashes=$$!; \
	  nice -n 19 env $(SOAK) -n 2 tests/soak tests/firmware/wasm -k 'not (neighbours or outages or cut_flash)'; \
	  rest=$$?; wait $$flashes || rest=1; wait $$outages && exit $$rest

# Flashes the board on PORT, and tests it. Nothing but a rig may be wired to it: docs/testing.md.
hil: .venv/.dev
	$(BIN)/python -m tests.testing.run --port "$(PORT)" $(if $(RIG),--rig "$(RIG)") $(ARGS)

# pitlink on Windows' Python, under Wine: docs/dev/windows.md.
wine: .venv/.dev micropython .tools/wine/installed
	$(BIN)/pytest tests/e2e/wine
	$(MAKE) wine-suite

wine-suite: .tools/wine/installed
	$(PYTHON) -m tools.wine -m pytest -n 3 --dist loadgroup $(ARGS)

.tools/wine/installed: pyproject.toml tools/wine.py
	$(PYTHON) -m tools.wine --install

# The real-FlightGear tests again, on version 2024.1: docs/dev/flightgear.md.
flightgear-2024: .venv/.dev micropython .tools/flightgear-2024.1/bin/fgfs
	PATH="$(CURDIR)/.tools/flightgear-2024.1/bin:$$PATH" $(BIN)/pytest -m flightgear $(ARGS)

.tools/flightgear-2024.1/bin/fgfs:
	$(PYTHON) -m tools.fetch_flightgear .tools/flightgear-2024.1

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

wasm:
	@test -d .tools/wasm/node_modules/@micropython || ! command -v npm >/dev/null \
	  || npm install --silent --no-save --no-package-lock --prefix .tools/wasm \
	    @micropython/micropython-webassembly-pyscript@1.27.0 \
	  || echo "MicroPython's WebAssembly build could not be installed"

# Bare-metal MicroPython for QEMU, which counts instructions: docs/dev/counting.md. It needs
# Debian's gcc-riscv64-unknown-elf, picolibc-riscv64-unknown-elf and qemu-system-misc.
rv32:
	@! command -v riscv64-unknown-elf-gcc >/dev/null || $(MAKE) --silent .tools/rv32/micropython.elf

.tools/rv32/micropython.elf: tools/rv32/build.py $(wildcard tools/rv32/meter/*)
	$(PYTHON) -m tools.rv32.build
