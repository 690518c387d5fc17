# The deterministic simulation. `make sim SEEDS=100000` runs more of it.
SIMULATOR := $(BUILD)/tests/sim/sim
QUICK_TESTS += sim

# Further seeds run under the sanitizers, in the build that the unit tests make.
ifdef SANITIZE
FIRST_SEED ?= 2000
SEEDS ?= 200
run-unit: sim
endif
FIRST_SEED ?= 0
SEEDS ?= 2000

.PHONY: sim

sim: $(SIMULATOR)
	@$(SIMULATOR) $(FIRST_SEED) $(SEEDS)

$(SIMULATOR): $(call objects,$(wildcard tests/sim/*.c) tests/unit/support/model_disk.c \
                             tests/unit/support/job_queue.c) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBRARIES)
