"""Sending a signal takes as long as parsing a small page, even if nothing is connected to it."""

from pydispatch.dispatcher import Any, connections
from scrapy.signalmanager import SignalManager


def has_receivers(manager: SignalManager, signal: object) -> bool:
    return signal in connections.get(id(manager.sender), ()) or id(Any) in connections
