PYTHON ?= python3
BIN := .venv/bin
# Modules are compiled on first use, which is far quicker than compiling all of them at install.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest lint install

demo: install
	$(BIN)/reorder-tf run

# The linters use one core, so the tests run beside them.
test: install
	$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: install
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/installed

.venv/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --disable-pip-version-check --constraint constraints.txt --editable '.[test]'
	touch $@
