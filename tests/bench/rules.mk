# make bench ARGS='--only heartbeat --peer "kfake=PATH {port}"'. See docs/performance.md.
BENCH := $(BUILD)/bench
BENCH_PROGRAMS := $(addprefix $(BENCH)/,load echo mock assignors)

.PHONY: bench bench-growth bench-recording bench-spring bench-programs

bench: bench-programs $(MUSTER) static python-environment
	@$(PYTHON) -m bench.compare $(ARGS)

bench-growth: bench-programs $(MUSTER) python-environment
	@$(PYTHON) -m bench.growth $(ARGS)

bench-recording: bench-programs $(MUSTER) python-environment
	@conf/install-packages valgrind
	@$(PYTHON) -m bench.recording

bench-spring: package-java python-environment
	@MUSTER_DIST=$(abspath $(DIST)) $(PYTHON) -m bench.spring $(ARGS)

bench-programs: $(BENCH_PROGRAMS)

$(BENCH)/load: $(call objects,$(wildcard tests/bench/load/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(BENCH)/%: $(BUILD)/objects/tests/bench/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBRARIES)
