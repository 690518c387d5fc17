import pytest

from harness.real_kafka import real_kafka


@pytest.fixture(scope="session")
def kafka():
    """The address of a one-node Kafka, which the tests share."""
    with real_kafka() as bootstrap:
        yield bootstrap
