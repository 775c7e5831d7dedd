PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint install gpu-check

demo: $(READY)
	$(BIN)/polar report examples/chats/garden.txt
	$(BIN)/polar analyze examples/chats/team.txt
	$(BIN)/polar analyze examples/chats/film.txt

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest -q --numprocesses 2 --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

gpu-check: $(READY)
	$(BIN)/python benchmarks/gpu_check.py

install: $(READY)

# torch comes first and pinned, so that pip takes a local build where it has one.
$(READY): setup.cfg pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet torch==2.13.0
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
