VENV ?= .venv
BIN := $(VENV)/bin
DEMO := runs/demo
# uv finds or gets the Python of .python-version. Where it is not installed, it goes in here.
OWN_UV := .venv-uv/bin/uv
UV ?= $(or $(shell command -v uv),$(OWN_UV))
export UV_PROJECT_ENVIRONMENT := $(VENV)
# Where Python may not keep what it compiles, each command would compile torch again.
COMPILE := $(if $(PYTHONDONTWRITEBYTECODE),--compile-bytecode)

.PHONY: install test test-installs lint demo

install: $(VENV)/installed

$(OWN_UV):
	@python3 -m venv .venv-uv && .venv-uv/bin/pip install --quiet uv \
		|| { echo "error: uv is missing; type: pipx install uv" >&2; exit 1; }

$(VENV)/installed: pyproject.toml uv.lock .python-version | $(filter $(OWN_UV),$(UV))
	@$(UV) venv --quiet --clear $(VENV) 2>/dev/null || { v=$$(cat .python-version); \
		echo "error: Python $$v is missing; type: $(UV) python install $$v" >&2; exit 1; }
	$(UV) sync --quiet --frozen $(COMPILE)
	@touch $@

test: install
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=worksteal

# With plain pip, each into a new environment.
test-installs: install
	bash .ci/install $(BIN)/python wheel
	bash .ci/install $(BIN)/python git

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

demo: export ALLENNLP_LOG_LEVEL = WARNING
demo: install
	$(BIN)/semisup-parsing train training_config/structvae_sample.jsonnet -s $(DEMO) --force
	$(BIN)/semisup-parsing evaluate $(DEMO)/model.tar.gz sample:test --output-file $(DEMO)/test.json > /dev/null
	$(BIN)/semisup-parsing predict $(DEMO)/model.tar.gz fixtures/demo_questions.jsonl \
		--output-file $(DEMO)/parses.jsonl
	@echo; echo "On the model-written sample, which is a demonstration and not a result:"
	@cat $(DEMO)/test.json; echo; echo; echo "Sentences that it was not trained on:"
	@$(BIN)/python -c 'import json, sys; [print("  {utterance:58} {program}".format(**json.loads(line))) for line in sys.stdin]' < $(DEMO)/parses.jsonl
