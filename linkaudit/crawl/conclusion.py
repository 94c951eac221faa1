"""Judging an audit whose crawl has ended, and noting the result in its database."""

from __future__ import annotations

import time

from linkaudit.core.errors import Exit
from linkaudit.crawl.audit import Audit
from linkaudit.findings import Assessment
from linkaudit.findings.summary import INTERRUPTED, Stop


def conclude(audit: Audit) -> Assessment:
    stop = audit.stop or (None if audit.is_done else INTERRUPTED)
    if stop is None and (cause := audit.hosts.site.given_up):
        stop = Stop(f"the site began refusing us: {cause.error}", Exit.FAILED)
    audit.commit()
    assessment = Assessment(audit.store, audit.site, audit.options, audit.baseline, stop)
    summary = assessment.summary
    summary.seconds = round(time.monotonic() - audit.began, 2)
    summary.resumed = audit.is_resumed
    database = audit.store.database
    if database.path:
        if summary.got_nowhere and not audit.is_resumed:
            database.audits.delete(audit.store.audit)
        else:
            audit.store.results.keep_problems()
            database.audits.conclude(audit.store.audit, summary.figures(), is_finished=summary.complete)
        database.commit()
    return assessment
