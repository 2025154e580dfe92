PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
DEMO := runs/demo

.PHONY: install test test-installs lint demo

install: $(VENV)/installed

# AllenNLP's own pins have no solution after Python 3.10; setup.cfg lists what it really needs.
$(VENV)/installed: setup.cfg constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/pip install --quiet --no-deps allennlp==2.10.1
	touch $@

test: install
	$(BIN)/pytest

# Every supported way to install, each into a new environment.
test-installs:
	for version in 3.10 3.11 3.13; do for source in wheel git; do \
		bash .ci/install $$version $$source || exit; done; done

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: export ALLENNLP_LOG_LEVEL = WARNING
demo: install
	$(BIN)/allennlp train training_config/structvae_sample.jsonnet -s $(DEMO) --force
	$(BIN)/allennlp evaluate $(DEMO)/model.tar.gz sample:test --output-file $(DEMO)/test.json
	$(BIN)/allennlp predict $(DEMO)/model.tar.gz fixtures/demo_questions.jsonl \
		--output-file $(DEMO)/parses.jsonl --batch-size 256 --silent
	@echo; echo "On the model-written sample, which is a demonstration and not a result:"
	@cat $(DEMO)/test.json; echo; echo; echo "Sentences that it was not trained on:"
	@$(BIN)/python -c 'import json, sys; [print("  {utterance:58} {program}".format(**json.loads(line))) for line in sys.stdin]' < $(DEMO)/parses.jsonl
