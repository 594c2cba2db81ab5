PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo sandbox test test-system lint format openapi constraints clean

demo: .venv/.train
	@$(BIN)/rackweave demo

sandbox: .venv/.train
	@$(BIN)/rackweave sandbox

test: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m "not system"

# Needs PostgreSQL, Chromium, QEMU and more; see CONTRIBUTING.md.
test-system: .venv/.dev
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal -m system

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python openapi/generate.py --check

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

openapi: .venv/.dev
	$(BIN)/python openapi/generate.py

# Pins what .venv holds. PyTorch's build suffix and its GPU libraries differ by machine.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' \
		| grep -viE '^(nvidia-[cn]|cuda-|triton)' > constraints.txt

clean:
	rm -rf .venv build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Rackweave needs Python 3.11 or newer; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.train: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv. PyTorch is large, so the first time takes a while."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[train]'
	@touch $@

.venv/.dev: .venv/.train
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[train,dev]'
	@touch $@
