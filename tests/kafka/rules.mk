# Tests that ask Apache Kafka itself, which Maven fetches on first use.
FULL_TESTS += test-kafka test-kafka-full

COMPARE := $(BUILD)/tests/kafka/compare
KAFKA_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/kafka/*.c))

.PHONY: test-kafka test-kafka-full with-kafka kafka-tool

$(COMPARE): $(call objects,$(wildcard tests/kafka/compare/*.c)) $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBRARIES)

$(KAFKA_PROGRAMS): $(BUILD)/%: $(BUILD)/objects/%.o $(LIBRARY)
	@mkdir -p $(@D)
	@$(LINK) -o $@ $^ $(LIBRARIES)

test-kafka: $(MUSTER) $(COMPARE) $(KAFKA_PROGRAMS) python-environment
	@conf/install-packages test
	@$(PYTEST) -s -m 'not full' tests/kafka

test-kafka-full: $(MUSTER) $(COMPARE) python-environment
	@conf/install-packages test
	@$(PYTEST) -s -m full tests/kafka

# make with-kafka ARGS='--nodes 3 -- bash'
with-kafka: python-environment
	@$(PYTHON) -m harness.real_kafka $(ARGS)

# make kafka-tool ARGS='org.apache.kafka.tools.TopicCommand --bootstrap-server HOST:PORT --list'
kafka-tool: python-environment
	@$(PYTHON) -m harness.real_kafka --tool -- $(ARGS)
