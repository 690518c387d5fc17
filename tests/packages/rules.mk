# Tests of what `make packages` leaves, each installed in a project outside the checkout.
FULL_TESTS += test-packages
LINTERS += lint-packages
WITH_PACKAGES = MUSTER_DIST=$(abspath $(DIST))

.PHONY: test-packages bench-packages lint-packages

test-packages: $(MUSTER) python-environment
	@conf/install-packages test clients
	@$(MAKE) --no-print-directory packages
	@$(WITH_PACKAGES) $(PYTEST) -n 2 --dist loadfile $(or $(ARGS),tests/packages)

bench-packages: dist package-python package-go package-node
	@$(WITH_PACKAGES) $(PYTEST) -s tests/packages/bench_start.py

# The formatters are in lint-clients, and Python's checks in lint-python.
lint-packages: node-library
	@cd packages/go && go vet ./...
