# libFuzzer targets, one for each *_fuzz.c. `make fuzz` runs each in turn for FUZZ_SECONDS, and
# `make fuzz/requests` runs one. What a run learns stays in build/fuzz/corpus for the next.
FUZZ_TARGETS := $(patsubst tests/fuzz/%_fuzz.c,%,$(wildcard tests/fuzz/*_fuzz.c))
FUZZ_SECONDS ?= 600
FULL_TESTS += test-fuzz

FUZZ_MAKE = $(MAKE) --no-print-directory BUILD=build/fuzz CC=clang-22 \
            CFLAGS='-O1 -gline-tables-only -fno-omit-frame-pointer -Wno-unknown-warning-option' \
            SANITIZERS='-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
FUZZ_SUPPORT := $(filter-out %_fuzz.c,$(wildcard tests/fuzz/*.c)) \
                tests/unit/support/job_queue.c tests/unit/support/model_disk.c
FUZZ_SEEDS_scenario := protocol/scenarios

.PHONY: fuzz test-fuzz

fuzz:
	@conf/install-packages clang-22 libclang-rt-22-dev
	+@$(FUZZ_MAKE) $(FUZZ_TARGETS:%=run-fuzz/%)

fuzz/%:
	@conf/install-packages clang-22 libclang-rt-22-dev
	+@$(FUZZ_MAKE) run-fuzz/$*

# A moment of each, so that the targets keep working.
test-fuzz:
	@$(MAKE) --no-print-directory fuzz FUZZ_SECONDS=2 FUZZ_OPTIONS=-seed=1

run-fuzz/%: $(BUILD)/%_fuzz
	@mkdir -p $(BUILD)/corpus/$*
	@$< -max_total_time=$(FUZZ_SECONDS) -max_len=4096 -len_control=10 -timeout=30 \
	    -artifact_prefix=$(BUILD)/$*- $(FUZZ_OPTIONS) $(BUILD)/corpus/$* $(FUZZ_SEEDS_$*) \
	    2>$(BUILD)/$*.log || { tail -n 80 $(BUILD)/$*.log; exit 1; }
	@echo "fuzz/$*: $$(tail -n 1 $(BUILD)/$*.log)"

$(BUILD)/%_fuzz: $(BUILD)/objects/tests/fuzz/%_fuzz.o $(call objects,$(FUZZ_SUPPORT)) $(LIBRARY)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARIES)
