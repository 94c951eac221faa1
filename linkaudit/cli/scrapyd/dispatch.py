"""Sends each job to a node, and waits for the results."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from linkaudit.cli.scrapyd.node import Node, NodeError
from linkaudit.core.errors import Exit

_LABELS = {Exit.CLEAN: "ok", Exit.BROKEN: "broken", Exit.FAILED: "failed"}
_POLL_SECONDS = 1.0
_NODE_TIMEOUT = 120.0  # a node's jobs fail after this many seconds without a response


@dataclass
class Job:
    name: str  # as it stands in paths
    title: str  # as it was typed
    arguments: dict[str, str]
    outputs: dict[str, str]  # the arguments that name a file to write
    node: Node | None = None
    id: str = ""
    outcome: dict[str, Any] = field(default_factory=dict)  # the audit's summary; empty while it runs

    @property
    def has_db(self) -> bool:
        return "db" in self.outputs

    def fail(self, why: str) -> None:
        self.outcome = {"exit_status": Exit.FAILED, "why": why}

    @property
    def status(self) -> Exit:
        """A usage error or an interrupt on the node counts as `FAILED`."""
        status = Exit(self.outcome.get("exit_status", Exit.CLEAN))
        return status if status in (Exit.CLEAN, Exit.BROKEN) else Exit.FAILED

    @property
    def label(self) -> str:
        return _LABELS[self.status] if self.outcome else "scheduled"

    @property
    def counts(self) -> dict[str, int | None]:
        """By heading. None is for a count that is not known."""
        targets, changes = self.outcome.get("targets", {}), self.outcome.get("changes")
        # With nothing broken now or last time, an audit has no changes to list. Nor has the first audit of a db.
        is_compared = changes or (self.has_db and self.outcome.get("complete") and not targets.get("broken"))
        return {
            "Pages": self.outcome.get("pages_read"),
            "Broken": targets.get("broken"),
            "New": (changes or {}).get("new", 0) if is_compared else None,
            "Fixed": (changes or {}).get("fixed", 0) if is_compared else None,
            "Unverified": targets.get("unverified"),
        }


def worst_first(job: Job) -> tuple[int, int, int, str]:
    counts = job.counts
    return -job.status, -(counts["New"] or 0), -(counts["Broken"] or 0), job.name


def _node_for(job: Job, loads: dict[Node, int]) -> Node:
    """A db is on one node's disk, so its site returns there. Rendezvous hashing moves few sites if a node is added."""
    if job.has_db:
        return max(loads, key=lambda node: hashlib.sha256(f"{node.url} {job.name}".encode()).digest())
    return min(loads, key=loads.__getitem__)


def send(jobs: list[Job], nodes: list[Node], warn: Callable[[str], None]) -> None:
    loads: dict[Node, int] = {}
    for node in nodes:
        try:
            loads[node] = node.load()
        except NodeError as error:
            warn(f"skipping the node {node.url}: {error}")
    for job in sorted(jobs, key=lambda one: not one.has_db):  # the others even out the load
        while loads and job.node is None:
            node = _node_for(job, loads)
            try:
                job.id, job.node = node.schedule(job.arguments), node
                loads[node] += 1
            except NodeError as error:
                warn(f"skipping the node {node.url}: {error}")
                del loads[node]
        if job.node is None:
            job.fail("no node accepted the job")


def wait_for(jobs: list[Job]) -> None:
    last_response = {job.node: time.monotonic() for job in jobs if job.node}
    while running := [job for job in jobs if not job.outcome]:
        time.sleep(_POLL_SECONDS)
        for node in last_response:
            on_node = [job for job in running if job.node is node]
            try:
                unfinished = node.unfinished() if on_node else set()
            except NodeError as error:
                for job in on_node if time.monotonic() - last_response[node] > _NODE_TIMEOUT else ():
                    job.fail(f"the node stopped responding: {error}")
                continue
            last_response[node] = time.monotonic()
            for job in (one for one in on_node if one.id not in unfinished):
                try:
                    job.outcome = node.outcome(job.id)
                except NodeError as error:
                    job.fail(f"can't read the outcome from {node.log_url(job.id)}: {error}")
