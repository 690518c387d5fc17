# Each *_test.c is a program of its own: `make SANITIZE=1 unit/base/clock` builds and runs one.
UNIT_TESTS := $(patsubst tests/%_test.c,%,$(call find,tests/unit,*_test.c))
UNIT_SUPPORT := $(BUILD)/libsupport.a
QUICK_TESTS += test-unit

.PHONY: test-unit run-unit

test-unit:
	@$(MAKE) --no-print-directory SANITIZE=1 run-unit

run-unit: $(UNIT_TESTS)

# EMULATOR runs the programs of a cross build.
unit/%: $(BUILD)/tests/unit/%_test
	@$(EMULATOR) $<

$(UNIT_SUPPORT): $(call objects,$(wildcard tests/unit/support/*.c))
	@rm -f $@
	@$(AR) qcs $@ $^

$(BUILD)/tests/unit/%_test: $(BUILD)/objects/tests/unit/%_test.o $(UNIT_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) $(WRAPS) -o $@ $^ $(shell pkg-config --libs check) $(LIBRARIES)

# These use support/full_journal.h.
$(BUILD)/tests/unit/%/full_disk_test: WRAPS := -Wl,--wrap=journal_append
$(BUILD)/tests/unit/txn/coordinator_test: WRAPS := -Wl,--wrap=journal_append
