PYTHON ?= python3
BIN := .venv/bin
# The tests start hundreds of processes, and each would compile the project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: example install test pytest quick lint model faults benchmarks screenshots pins

# In a home of its own, so that the example's products do not join yours.
example: install
	TRUEUP_HOME=.trueup/example $(BIN)/trueup translate trueup/examples/catalog.csv --to de,fr --out translated.csv

install: .venv/requirements.txt

test: .venv/requirements-dev.txt
	$(MAKE) --no-print-directory --jobs 2 lint pytest

# More processes than cores, since many tests wait for a server.
pytest: .venv/requirements-dev.txt
	$(BIN)/pytest --numprocesses 4 --dist worksteal

quick: .venv/requirements-dev.txt
	QUICK=1 $(BIN)/pytest --numprocesses 2 --dist worksteal -m "not slow" -r fE

lint: .venv/requirements-dev.txt
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

model: .venv/requirements-dev.txt
	$(BIN)/python -m tests.model

faults: .venv/requirements-dev.txt
	$(BIN)/python -m tests.faults

benchmarks: .venv/requirements-dev.txt
	$(BIN)/python -m benchmarks

screenshots: .venv/requirements-dev.txt
	$(BIN)/python -m docs.screenshots

# Needs uv.
pins:
	uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 \
		pyproject.toml --output-file requirements.txt
	uv pip compile --quiet --universal --generate-hashes --no-header --python-version 3.11 \
		pyproject.toml --extra dev --constraints requirements.txt --output-file requirements-dev.txt

# The copy records what was installed, so make installs again only after a change.
.venv/%.txt: %.txt pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --requirement $<
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	cp $< $@
