# Tests that ask Apache Kafka itself, which Maven fetches on first use.
FULL_TESTS += test-kafka test-kafka-full

.PHONY: test-kafka test-kafka-full with-kafka kafka-tool

test-kafka: $(MUSTER) python-environment
	@conf/install-packages test
	@$(PYTEST) -s -m 'not full' tests/kafka

test-kafka-full: $(MUSTER) python-environment
	@conf/install-packages test
	@$(PYTEST) -s -m full tests/kafka

# make with-kafka ARGS='--nodes 3 -- bash'
with-kafka: python-environment
	@$(PYTHON) -m harness.real_kafka $(ARGS)

# make kafka-tool ARGS='org.apache.kafka.tools.TopicCommand --bootstrap-server HOST:PORT --list'
kafka-tool: python-environment
	@$(PYTHON) -m harness.real_kafka --tool -- $(ARGS)
