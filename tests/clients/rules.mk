# Tests with real Kafka clients. They mostly wait on the clients' timers, so many run at once.
FULL_TESTS += test-clients
LINTERS += lint-clients

.PHONY: test-clients test-clients-quick bench-fast lint-clients format-clients

test-clients: $(MUSTER) python-environment
	@conf/install-packages test clients
	@$(PYTEST) -n 6 --dist worksteal tests/clients

test-clients-quick: $(MUSTER) python-environment
	@conf/install-packages test
	@$(PYTEST) -n 6 --dist worksteal -m 'not full' tests/clients

bench-fast: $(MUSTER) python-environment
	@conf/install-packages test clients
	@$(PYTHON) tests/bench/fast.py $(ARGS)

lint-clients: python-environment
	@conf/install-packages clients
	@$(PYTHON) -m harness.lint

format-clients: python-environment
	@$(PYTHON) -m harness.lint --format $(FILES)
