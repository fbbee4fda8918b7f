PYTHON ?= python3
BIN := .venv/bin
SOURCE := amaya_site tasks_app schedule_app agent_app amaya_compat

.PHONY: run test lint messages

run: .venv/.installed
	@$(BIN)/python manage.py runbot

# Compiled first, so that the many processes that the tests start need not each do it.
test: .venv/.installed-dev
	@$(BIN)/python -m compileall -q $(SOURCE)
	$(BIN)/python -m pytest -n 4 --dist worksteal

# The checks load Django's settings, which would otherwise create ./data.
lint: export AMAYA_DATA_DIR := .venv/lint-data
lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

messages: .venv/.installed-dev
	$(BIN)/python scripts/messages.py

# A failure must not leave this file behind, or the next try would reuse the unfit environment.
$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Amaya needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv || { rm -f $@; exit 1; }

.venv/.installed: requirements.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements.txt
	@touch $@

.venv/.installed-dev: requirements.txt requirements-dev.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	@touch $@ .venv/.installed
