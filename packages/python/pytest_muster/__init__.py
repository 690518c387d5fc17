"""muster for pytest: the `muster` fixture, and the Broker class behind it."""

from pytest_muster.broker import Broker, MusterError

__all__ = ["Broker", "MusterError"]
