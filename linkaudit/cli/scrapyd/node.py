"""One Scrapyd node, through its HTTP API."""

import http.client
import json
import re
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from linkaudit.cli.scrapyd.logs import FOLDER, KEEP_LOG
from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.options.credentials import basic_authorization
from linkaudit.options.values import with_variables

_TIMEOUT = 10
_SCHEDULE_TIMEOUT = 120  # the first job of a new version makes Scrapyd list its spiders
_NOT_SCRAPYD = "its response is not from the Scrapyd API"
_OUTCOME_LINE = re.compile(rb"^[\d:\- ]+\[linkaudit\] INFO: Outcome: (\{.*\})\s*$", re.M)


class NodeError(Exception):
    """The node is down, or rejected the request."""


class Node:
    def __init__(self, number: int, address: str, project: str) -> None:
        scheme, _, rest = with_variables(address, "a node").rpartition("://")
        login, _, host = rest.rpartition("@")
        url = urls.from_typed(f"{scheme or 'http'}://{host}")
        if url is None:
            raise UsageError(f"node {number} is not an http or https address")  # not shown: it may contain a password
        self.url = url.rstrip("/")
        self._headers = {"Authorization": basic_authorization(login)} if login else {}
        self._project = project

    def load(self) -> int:
        status = self._call("daemonstatus.json")
        return int(status["pending"] + status["running"])

    def schedule(self, arguments: dict[str, str]) -> str:
        spider = "linkcheck" if arguments.get("url", "").strip() else "sitemap"
        form = {"project": self._project, "spider": spider, "setting": f"{KEEP_LOG}=1", **arguments}
        return str(self._call("schedule.json", urlencode(form).encode())["jobid"])

    def unfinished(self) -> set[str]:
        jobs = self._call(f"listjobs.json?{urlencode({'project': self._project})}")
        return {job["id"] for job in (*jobs["pending"], *jobs["running"])}

    def log_url(self, job_id: str) -> str:
        return f"{self.url}/logs/{self._project}/{FOLDER}/{job_id}.log"

    def outcome(self, job_id: str) -> dict[str, Any]:
        if found := _OUTCOME_LINE.findall(self._read(self.log_url(job_id))):
            return dict(json.loads(found[-1]))
        raise NodeError("it has none")

    def _call(self, path: str, form: bytes | None = None) -> dict[str, Any]:
        try:
            reply = dict(json.loads(self._read(f"{self.url}/{path}", form)))
        except (ValueError, TypeError):
            raise NodeError(_NOT_SCRAPYD) from None
        if reply.get("status") != "ok":
            # The message may be a process's standard error, with a traceback and Python's warnings.
            lines = str(reply.get("message") or _NOT_SCRAPYD).strip().splitlines()
            causes = [line for line in lines if line[:1].strip() and "Warning: " not in line]
            raise NodeError(causes[-1] if causes else "it can't list the project's spiders; deploy the project again")
        return reply

    def _read(self, url: str, form: bytes | None = None) -> bytes:
        request = Request(url, form)
        for name, value in self._headers.items():
            request.add_unredirected_header(name, value)
        try:
            with urlopen(request, timeout=_SCHEDULE_TIMEOUT if form else _TIMEOUT) as response:
                return bytes(response.read())
        except HTTPError as error:
            raise NodeError(f"it returned {error.code} {error.reason}") from None
        except (OSError, http.client.HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise NodeError(getattr(cause, "strerror", None) or str(cause)) from None
