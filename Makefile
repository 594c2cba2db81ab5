PYTHON ?= python3
BIN := .venv/bin
# Three even on two cores, since tests often wait.
PYTEST := $(BIN)/pytest -n 3 --maxschedchunk 1
# The tests start many processes, and each would compile our sources anew.
unexport PYTHONDONTWRITEBYTECODE
export NO_MKDOCS_2_WARNING := 1

.PHONY: demo sandbox test test-system test-thorough chaos bench lint format openapi manual wheels released-api constraints clean

demo: .venv/.train
	@$(BIN)/rackweave demo

sandbox: .venv/.train
	@$(BIN)/rackweave sandbox

test: .venv/.dev
	$(PYTEST) -m "not system and not thorough"

# Needs PostgreSQL, Chromium, QEMU and more; see CONTRIBUTING.md.
test-system: .venv/.system
	$(PYTEST) -m "system and not thorough"

# Not in CI. CONTRIBUTING.md says when to run it.
test-thorough: .venv/.system
	$(PYTEST) -m thorough

# Needs PostgreSQL. Flags go in ARGS, as in: make bench ARGS="--only claim"
bench: .venv/.train .venv-placement/.installed
	@$(BIN)/python -m benchmarks.control_plane $(ARGS)

# See docs/guides/replicas.md.
chaos: .venv/.dev
	SEED=$(or $(SEED),$$$$) OPERATIONS=$(or $(OPERATIONS),1000) FAULTS=$(or $(FAULTS),100) \
		$(BIN)/pytest -s --tb=short tests/faults/test_chaos.py

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python openapi/generate.py --check
	$(BIN)/python openapi/compatibility.py
	$(BIN)/python docs/generate.py --check
	$(BIN)/mkdocs build --strict --site-dir build/manual

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

openapi: .venv/.dev
	$(BIN)/python openapi/generate.py

manual: .venv/.dev
	$(BIN)/python docs/generate.py
	$(BIN)/mkdocs build --strict

# What machines with no checkout install from. See docs/guides/installing.md.
wheels: | $(BIN)/python
	rm -rf dist
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist .
	$(BIN)/pip wheel --quiet --no-deps --wheel-dir dist/client ./deploy/client
	cp constraints.txt dist/

# At a release: today's description becomes the one that later changes must not break.
released-api: openapi
	cp openapi/openapi.json openapi/released.json
	sed -i.old '2,$$d' openapi/accepted-breaks.txt && rm openapi/accepted-breaks.txt.old

# Pins what .venv holds. PyTorch's build suffix and its GPU libraries differ by machine.
constraints:
	$(BIN)/pip freeze --exclude-editable | sed 's/+.*//' \
		| grep -viE '^(nvidia-[cn]|cuda-|triton)' > constraints.txt

clean:
	rm -rf .venv .venv-placement build dist

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Rackweave needs Python 3.11 or newer; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/.train: EXTRAS := train
.venv/.dev: EXTRAS := train,dev
.venv/.system: EXTRAS := train,dev,kernels
# The tests import a small part of what is installed, and compile that as they go.
.venv/.dev .venv/.system: PIP_FLAGS := --no-compile
.venv/.train .venv/.dev .venv/.system: pyproject.toml constraints.txt | $(BIN)/python
	@echo "Installing into .venv. PyTorch is large, so the first time takes a while."
	$(BIN)/pip install --quiet $(PIP_FLAGS) --constraint constraints.txt --editable '.[$(EXTRAS)]'
	@touch .venv/.train $(if $(findstring dev,$(EXTRAS)),.venv/.dev) $@

.venv-placement/.installed: benchmarks/control_plane/placement-requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@
