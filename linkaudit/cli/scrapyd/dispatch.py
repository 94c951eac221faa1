"""Giving each job to the least busy node, and waiting for how it went."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from linkaudit.cli.scrapyd.node import Node, NodeError
from linkaudit.cli.scrapyd.sites import Job, SitesFile
from linkaudit.core.errors import Exit

_POLL_SECONDS = 1.0
_LOST_AFTER = 120.0  # seconds in which a node that has jobs of ours doesn't answer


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
        """Of an audit that couldn't be done, for whatever reason, `FAILED`."""
        status = Exit(self.outcome.get("exit_status", Exit.CLEAN))
        return status if status in (Exit.CLEAN, Exit.BROKEN) else Exit.FAILED


def send(sites_file: SitesFile, warn: Callable[[str], None]) -> list[ScheduledJob]:
    loads: dict[Node, int] = {}
    for node in [Node(number, address, sites_file.project) for number, address in enumerate(sites_file.nodes, 1)]:
        try:
            loads[node] = node.load()
        except NodeError as error:
            warn(f"passing over the node {node.url}: {error}")
    jobs = [ScheduledJob(job) for job in sites_file.jobs]
    for dispatch in jobs:
        while loads and dispatch.node is None:
            node = min(loads, key=loads.__getitem__)
            try:
                dispatch.job_id, dispatch.node = node.schedule(dispatch.job), node
                loads[node] += 1
            except NodeError as error:
                warn(f"passing over the node {node.url}: {error}")
                del loads[node]
        if dispatch.node is None:
            dispatch.fail("no node took the job")
    return jobs


def wait_for(jobs: list[ScheduledJob]) -> None:
    last_heard = {dispatch.node: time.monotonic() for dispatch in jobs if dispatch.node}
    while running := [dispatch for dispatch in jobs if not dispatch.outcome]:
        time.sleep(_POLL_SECONDS)
        for node in last_heard:
            its_own = [dispatch for dispatch in running if dispatch.node is node]
            try:
                unfinished = node.unfinished() if its_own else set()
            except NodeError as error:
                for dispatch in its_own if time.monotonic() - last_heard[node] > _LOST_AFTER else ():
                    dispatch.fail(f"the node stopped answering: {error}")
                continue
            last_heard[node] = time.monotonic()
            for dispatch in its_own:
                if dispatch.job_id not in unfinished:
                    _collect(node, dispatch)


def _collect(node: Node, dispatch: ScheduledJob) -> None:
    try:
        dispatch.outcome = node.outcome(dispatch.job, dispatch.job_id) or {}
    except NodeError as error:
        dispatch.fail(f"its log can't be read: {error}")
    if not dispatch.outcome:
        dispatch.fail(f"it ended with no outcome; see {node.log_url(dispatch.job, dispatch.job_id)}")
