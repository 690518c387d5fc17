# Tests of the program itself: its command line, controls, files and signals.
QUICK_TESTS += test-system-quick
FULL_TESTS += test-system-full test-threads

.PHONY: test-system-quick test-system-full test-threads soak

test-system-quick: $(MUSTER) python-environment
	@$(PYTEST) -n 3 -m 'not full' tests/system

test-system-full: $(MUSTER) python-environment
	@conf/install-packages git iproute2 man-db prometheus chromium
	@$(PYTEST) -n 2 -m full tests/system

# The quick ones under ThreadSanitizer, which ends the broker at its first data race.
test-threads:
	@conf/install-packages build test
	@TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0 $(MAKE) --no-print-directory \
	    BUILD=build/sanitized-threads CFLAGS='-O1 -g' SANITIZERS=-fsanitize=thread test-system-quick

soak: $(MUSTER) python-environment
	@MUSTER_SOAK_SECONDS=1200 $(PYTEST) -s tests/system/test_soak.py
