"""muster for pytest: the `muster` fixture, and the Broker class behind it."""

from pytest_muster.broker import Broker
from pytest_muster.process import MusterError

__all__ = ["Broker", "MusterError"]
