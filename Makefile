# Each target sets up .venv by itself. Options for JupyterLab go in ARGS: make lab ARGS=--port=8890
PYTHON ?= python3
BIN := .venv/bin
QUICK := structure definitions plans causes machine brcb copy vector cube sync saving
# C++ runs only on Linux, so elsewhere no compiler is wanted.
FIND_COMPILER := import sys, explorer.ascendc.compiler as c; sys.platform != 'linux' or c.find_compiler()

.PHONY: lab test quick benchmark notebooks screenshots animation

# Without a C++ compiler, one is installed. If that fails, all but AscendC still works.
lab: .venv/for-lab
	-@$(BIN)/python -c "$(FIND_COMPILER)" 2>/dev/null || $(BIN)/pip install -e ".[ziglang]"
	$(BIN)/python -m explorer $(ARGS)

test: .venv/for-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --nbval --nbval-current-env -n auto --maxprocesses 4 --dist loadfile

quick: .venv/for-test
	$(BIN)/ruff check .
	$(BIN)/mypy
	$(BIN)/pytest -q -n auto --maxprocesses 4 $(QUICK:%=tests/test_%.py)

benchmark: .venv/for-test
	status=0; for name in kernels races estimate space labs ascendc broadcast matmul player timeline lessons exports; do \
		$(BIN)/python -m benchmarks.$$name || status=1; \
	done; exit $$status

notebooks: .venv/for-test
	$(BIN)/python -m tools.run_notebooks

screenshots: .venv/for-test
	$(BIN)/python -m tools.screenshots

animation: .venv/for-lab
	$(BIN)/python -m tools.animation

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/for-lab: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e .
	touch $@

.venv/for-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -e ".[test]"
	touch $@ .venv/for-lab
