"""Sending a signal takes as long as parsing a small page, even if nothing is connected to it."""

from collections.abc import Callable

from pydispatch.dispatcher import Any, connections, getAllReceivers, liveReceivers
from scrapy.signalmanager import SignalManager


def has_receivers(manager: SignalManager, signal: object) -> bool:
    return signal in connections.get(id(manager.sender), ()) or id(Any) in connections


def receivers_of(manager: SignalManager, signal: object) -> list[Callable[..., object]]:
    return list(liveReceivers(getAllReceivers(manager.sender, signal)))
