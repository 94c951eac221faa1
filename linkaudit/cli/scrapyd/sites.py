"""sites.toml: the nodes, the shared defaults and the sites."""

import json
import posixpath
import re
import unicodedata
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from linkaudit.cli.scrapyd.dispatch import Job
from linkaudit.cli.scrapyd.node import Node
from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.core.text import without_keys
from linkaudit.options import Options
from linkaudit.options.loading import TABLE_LISTS, normal_keys, read_toml
from linkaudit.options.table import within
from linkaudit.options.values import entries

_KEYS = ("nodes", "project", "defaults", "site")
_LITERAL_PASSWORD = re.compile(r"://[^/?@:]*:(?!\$\{)[^/?@]+@|[?&]pass(?:word)?=(?!\$\{)", re.I)
_SECRET_HEADER = re.compile("auth|cookie|token|key|secret|pass|session|jwt|signature|credential", re.I)


def read_sites_file(path: Path, today: date) -> tuple[list[Node], list[Job]]:
    table = {"site" if key == "sites" else key: value for key, value in normal_keys(read_toml(path)).items()}
    with within(path):
        if unknown := [key for key in table if key not in _KEYS]:
            raise UsageError(f"unknown key {unknown[0]}; options that all sites share go under [defaults]")
        nodes, sites, defaults = entries(table.get("nodes")), table.get("site"), table.get("defaults", {})
        if not (nodes and isinstance(nodes, list) and all(isinstance(node, str) for node in nodes)):
            raise UsageError('name the Scrapyd nodes at the top, as in nodes = ["http://host:6800"]')
        if not (sites and isinstance(sites, list) and all(isinstance(one, dict) for one in [*sites, defaults])):
            raise UsageError("write each site as a [[site]] table, and what they share under [defaults]")
        jobs = []
        for number, site in enumerate(sites, 1):
            with within(f"site {number}"):
                jobs.append(_job(normal_keys(defaults) | normal_keys(site), today))
        _check_outputs_differ(jobs)
    return [Node(number, one, str(table.get("project", "linkaudit"))) for number, one in enumerate(nodes, 1)], jobs


def _job(values: dict[str, Any], today: date) -> Job:
    given_name, report_url = values.pop("name", None), str(values.pop("report_url", ""))
    options = Options.parse(values)
    start = urls.from_typed(options.url or options.sitemap or "")
    if start is None:
        raise UsageError("give an http or https url or sitemap")
    _check_no_secrets(options)
    name = _file_name(str(given_name or "")) or _file_name(urls.host_of(start))
    arguments = {key: _as_argument(key, value) for key, value in values.items()}
    for key in filter(_names_a_file, arguments):
        arguments[key] = filled(arguments[key], key, site=name, date=today.isoformat())
    if report_url:
        report_url = filled(report_url, "report_url", site=quote(name), date=today.isoformat())
        if not report_url.lower().startswith(urls.WEB) or without_keys(report_url) != report_url:
            raise UsageError("report_url must be an http or https URL, with no password")
        arguments["report_url"] = report_url
    outputs = {key: text for key, text in arguments.items() if text and _names_a_file(key) and key != "baseline"}
    return Job(name, str(given_name or urls.host_of(start)), arguments, outputs)


def _file_name(name: str) -> str:
    """`\\w` leaves out combining marks: accents that are typed apart, and the vowels of Hindi or Thai."""
    name = unicodedata.normalize("NFC", name)
    marks = "".join(letter for letter in name if unicodedata.category(letter).startswith("M"))
    return re.sub(rf"[^\w.{marks}-]+", "_", name).strip(".")


def filled(template: str, owner: str, **values: str) -> str:
    def fill(placeholder: re.Match[str]) -> str:
        if placeholder[1] not in values:
            known = " and ".join(f"{{{name}}}" for name in values)
            raise UsageError(f"{owner} has {placeholder[0]}; only {known} can be filled in")
        return values[placeholder[1]]

    return re.sub(r"\{(\w*)\}", fill, template)


def _names_a_file(key: str) -> bool:
    return key.endswith("_out") or key in ("db", "baseline")


def _as_argument(key: str, value: Any) -> str:
    if value and (key == "login" or key in TABLE_LISTS) and not isinstance(value, str):
        return json.dumps(value, default=str)  # TOML has dates
    if isinstance(value, dict):
        value = [f"{name}: {text}" for name, text in value.items()]
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)


def _check_no_secrets(options: Options) -> None:
    """Scrapyd writes a job's arguments to its log, and shows them to whoever lists its jobs."""
    advice = "Scrapyd would log it; use a header that names a variable of the node, such as 'Authorization: ${TOKEN}'"
    for text in filter(None, (options.url, options.sitemap)):
        if (url := urls.from_typed(text)) and urls.split_userinfo(url)[1]:
            raise UsageError(f"the URL contains a password, and {advice}")
    for name, output in vars(options).items():
        if name.endswith("_out") and output and without_keys(output) != output:
            raise UsageError(f"{name} has keys, which Scrapyd would log; set them in the node's environment")
    if options.login and not any("${" in text for text in options.login.fields.values()):
        raise UsageError("Scrapyd would log the login's password; name a variable of the node, as in ${PASSWORD}")
    for address in (*options.notify, *(address for owner in options.owner for address in owner.notify)):
        if "${" not in address or _LITERAL_PASSWORD.search(address):
            raise UsageError(
                "a notify URL is a secret, and Scrapyd would log it; "
                "name a variable of the node, as in notify = '${ALERT_URL}'"
            )
    for header in (*options.header, *(header for rule in options.rule for header in rule.header)):
        if _SECRET_HEADER.search(header.name) and "${" not in header.template:
            raise UsageError(f"{header.name} contains a secret, and {advice}")


def _check_outputs_differ(jobs: list[Job]) -> None:
    taken: set[str] = set()
    for job in jobs:
        for key, output in job.outputs.items():
            if posixpath.normpath(output) in taken:
                raise UsageError(f"two sites would write to {output}; put {{site}} in {key}, or name each site")
            taken.add(posixpath.normpath(output))
