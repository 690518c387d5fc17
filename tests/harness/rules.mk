# The Python environment behind every pytest run. It is shared by all checkouts and named after its
# requirements, so a change to them makes a new one.
export MUSTER_TEST_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/muster-tests
BASE_PYTHON := python3.15
VENV := $(MUSTER_TEST_CACHE)/$(BASE_PYTHON)-$(firstword $(shell cksum tests/harness/requirements.txt))
PYTHON = MUSTER_BINARY=$(abspath $(MUSTER)) PYTHONPATH=$(CURDIR)/packages/python:$(CURDIR)/tests \
         PYTHONPYCACHEPREFIX=$(MUSTER_TEST_CACHE)/bytecode $(VENV)/bin/python
PYTEST = $(PYTHON) -m pytest -q
# macOS has no flock.
ONE_AT_A_TIME := $(if $(filter linux,$(SYSTEM)),flock $(VENV).lock)
LINTERS += lint-python

.PHONY: python-environment pytest lint-python format-python renew

python-environment: $(VENV)/ready

$(VENV)/ready:
	@command -v $(BASE_PYTHON) >/dev/null || { echo "The tests need $(BASE_PYTHON) on PATH." >&2; exit 1; }
	@mkdir -p $(MUSTER_TEST_CACHE)
	@echo "Installing the tests' Python packages in $(VENV)" >&2
	@$(ONE_AT_A_TIME) sh -c 'test -e $@ || { $(BASE_PYTHON) -m venv --clear $(VENV) && \
	    $(VENV)/bin/pip install -q -r tests/harness/requirements.txt && touch $@; }'

# make pytest ARGS='tests/system/test_start.py -k port'
pytest: $(MUSTER) python-environment
	@$(PYTEST) $(ARGS)

lint-python: python-environment
	@$(VENV)/bin/ruff check -q
	@$(VENV)/bin/ruff format -q --diff
	@$(VENV)/bin/mypy

# FILES narrows it.
format-python: python-environment
	@$(VENV)/bin/ruff format -q $(FILES)
	@$(VENV)/bin/ruff check -q --fix $(FILES)

# Rewrites everything that is both generated and committed.
renew: $(MUSTER) python-environment settings-page renew-shapes
	@$(PYTHON) -m harness.counts
