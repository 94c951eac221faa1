"""Sends each job to a node, and waits for the results."""

import hashlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from linkaudit.cli.scrapyd.node import Node, NodeError
from linkaudit.cli.scrapyd.sites import Job, SitesFile
from linkaudit.core.errors import Exit

_LABELS = {Exit.CLEAN: "ok", Exit.BROKEN: "broken", Exit.FAILED: "failed"}
_POLL_SECONDS = 1.0
_NODE_TIMEOUT = 120.0  # a node's jobs fail after this many seconds without a response


@dataclass
class ScheduledJob:
    job: Job
    node: Node | None = None
    job_id: str = ""
    outcome: dict[str, Any] = field(default_factory=dict)  # the audit's summary; empty while it runs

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
        is_compared = changes or (self.job.has_db and self.outcome.get("complete") and not targets.get("broken"))
        return {
            "Pages": self.outcome.get("pages_read"),
            "Broken": targets.get("broken"),
            "New": (changes or {}).get("new", 0) if is_compared else None,
            "Fixed": (changes or {}).get("fixed", 0) if is_compared else None,
            "Unverified": targets.get("unverified"),
        }


def worst_first(scheduled: ScheduledJob) -> tuple[int, int, int, str]:
    counts = scheduled.counts
    return -scheduled.status, -(counts["New"] or 0), -(counts["Broken"] or 0), scheduled.job.name


def _node_for(job: Job, loads: dict[Node, int]) -> Node:
    """A db is on one node's disk, so its site returns there. Rendezvous hashing moves few sites if a node is added."""
    if job.has_db:
        return max(loads, key=lambda node: hashlib.sha256(f"{node.url} {job.name}".encode()).digest())
    return min(loads, key=loads.__getitem__)


def send(sites_file: SitesFile, warn: Callable[[str], None]) -> list[ScheduledJob]:
    loads: dict[Node, int] = {}
    for node in [Node(number, address, sites_file.project) for number, address in enumerate(sites_file.nodes, 1)]:
        try:
            loads[node] = node.load()
        except NodeError as error:
            warn(f"skipping the node {node.url}: {error}")
    jobs = [ScheduledJob(job) for job in sites_file.jobs]
    for scheduled in sorted(jobs, key=lambda one: not one.job.has_db):  # the others even out the load
        while loads and scheduled.node is None:
            node = _node_for(scheduled.job, loads)
            try:
                scheduled.job_id, scheduled.node = node.schedule(scheduled.job), node
                loads[node] += 1
            except NodeError as error:
                warn(f"skipping the node {node.url}: {error}")
                del loads[node]
        if scheduled.node is None:
            scheduled.fail("no node accepted the job")
    return jobs


def wait_for(jobs: list[ScheduledJob]) -> None:
    last_response = {scheduled.node: time.monotonic() for scheduled in jobs if scheduled.node}
    while running := [scheduled for scheduled in jobs if not scheduled.outcome]:
        time.sleep(_POLL_SECONDS)
        for node in last_response:
            on_node = [scheduled for scheduled in running if scheduled.node is node]
            try:
                unfinished = node.unfinished() if on_node else set()
            except NodeError as error:
                for scheduled in on_node if time.monotonic() - last_response[node] > _NODE_TIMEOUT else ():
                    scheduled.fail(f"the node stopped responding: {error}")
                continue
            last_response[node] = time.monotonic()
            for scheduled in on_node:
                if scheduled.job_id not in unfinished:
                    _collect(node, scheduled)


def _collect(node: Node, scheduled: ScheduledJob) -> None:
    try:
        scheduled.outcome = node.outcome(scheduled.job_id)
    except NodeError as error:
        scheduled.fail(f"its log can't be read: {error}")
    if not scheduled.outcome:
        scheduled.fail(f"it ended with no outcome; see {node.log_url(scheduled.job_id)}")
