# `make` sets up and runs the pipeline. Pass Snakemake's options as in: make ARGS="--config scale=desk"
PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
TEX_PACKAGES := texlive-latex-recommended texlive-fonts-recommended lmodern latexmk
# A virtual environment works only where it was made, so a moved folder gets a new one.
INSTALLED := .venv/installed-$(firstword $(shell pwd -P | cksum))
# Many containers set it, and every job would then compile torch's source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: report setup test lint bench lock

report: setup
	$(BIN)/python -m snakemake $(ARGS)

setup: $(INSTALLED)
	@if ! $(BIN)/python -m doubleq.tex 2>/dev/null && command -v apt-get >/dev/null; then \
		echo "Installing TeX: $(TEX_PACKAGES)"; \
		root=$$([ "$$(id -u)" = 0 ] || echo sudo); \
		$$root apt-get update -qq; \
		$$root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $(TEX_PACKAGES); \
	fi; \
	$(BIN)/python -m doubleq.tex

$(INSTALLED): requirements.lock pyproject.toml .python-version
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' || \
		{ echo "doubleq needs Python 3.14. If it has another name here: make PYTHON=/path/to/python" >&2; exit 1; }
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --no-compile --requirement requirements.lock --editable .
	touch $@

test: setup
	$(BIN)/python -m pytest --numprocesses auto --maxprocesses 8 --dist loadfile --no-loadscope-reorder $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# Choose what to time as in: make bench ARGS="agents --only PPO SAC --repeats 5". ARGS=--help lists the options.
bench: $(INSTALLED) .venv/peers/installed
	$(BIN)/python -m benchmarks --peers .venv/peers $(ARGS)

# The peers share our versions of what is timed. The rest of the lock conflicts with Flax's needs.
.venv/peers/installed: benchmarks/peers.txt $(INSTALLED)
	$(PYTHON) -m venv --clear .venv/peers
	grep -E '^(ale-py|gymnasium|mujoco|numpy|opencv-python-headless|torch)==' requirements.lock > .venv/peers/shared.txt
	.venv/peers/bin/python -m pip install --constraint .venv/peers/shared.txt --requirement benchmarks/peers.txt
	touch $@

# Torch pins its own GPU libraries, and which of them it needs depends on the machine.
lock:
	$(PYTHON) -m venv --clear .venv/lock
	.venv/lock/bin/python -m pip install --no-compile --editable '.[dev]'
	.venv/lock/bin/python -m pip freeze --exclude-editable \
		| grep -vE '^(nvidia-|cuda-|triton)' | sed 's/+cpu$$//' > requirements.lock
