# Tests of what `make packages` leaves, each installed in a project outside the checkout.
FULL_TESTS += test-packages

.PHONY: test-packages

test-packages: $(MUSTER) python-environment
	@conf/install-packages test clients
	@$(MAKE) --no-print-directory packages
	@MUSTER_DIST=$(abspath $(DIST)) $(PYTEST) -n 2 --dist loadfile $(or $(ARGS),tests/packages)
