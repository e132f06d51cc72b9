PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# pip compiles a wheel's modules, and not an editable install's.
COMPILE := $(BIN)/python -m compileall -q harness leaderboard metrics

.PHONY: demo site quick test lint bench lock install install-models

demo: install
	$(BIN)/spokenqa demo -o demo

site: install
	$(BIN)/spokenqa build -o site

quick: .venv/.quick
	$(BIN)/pytest -n 2 --quick

test: .venv/.dev
	$(BIN)/pytest -n 2 --dist loadgroup

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/zizmor --offline --quiet .github

bench: .venv/.dev .venv-pipeline/.done .venv-peers/.done
	$(BIN)/python bench/commands.py
	$(BIN)/python bench/models.py --pipeline-python .venv-pipeline/bin/python --peers-python .venv-peers/bin/python
	$(BIN)/python bench/audio.py
	$(BIN)/python bench/servers.py --peers-python .venv-peers/bin/python

install: .venv/.light
install-models: .venv/.models

$(BIN)/python:
	$(PYTHON) -c 'import sys; sys.exit("spokenqa needs Python 3.11 or later" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv

.venv/.light: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e .
	$(COMPILE)
	@touch $@

.venv/.quick: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e '.[quick]'
	$(COMPILE)
	@touch $@

.venv/.models: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e '.[models]'
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) -e '.[models,evaluate,plot,quick,dev]'
	$(COMPILE)
	@touch $@

# transformers 4.57 is the last release with the question-answering pipeline.
.venv-pipeline/.done:
	$(PYTHON) -m venv .venv-pipeline
	.venv-pipeline/bin/python -m pip install --quiet torch==2.13.0 transformers==4.57.6
	@touch $@

.venv-peers/.done: bench/peers.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install --quiet --requirement bench/peers.txt
	@touch $@

# Records the versions that are in .venv now.
lock:
	$(BIN)/python -m pip freeze --exclude-editable | sed 's/+cpu$$//' > constraints.txt
