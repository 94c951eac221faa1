"""The report page: one file that works offline. The rows are embedded as JSON, which its script renders."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from typing import Any

from linkaudit.core import urls
from linkaudit.core.models import Row
from linkaudit.reports.base import ReportExporter

MAX_ROWS = 200_000  # more would make a browser slow; the most severe rows come first
_SCRIPTS = ("dom.js", "model.js", "charts.js", "views.js", "app.js")


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _source_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _json(value: Any) -> str:
    """With no `<`, nothing in it can close the script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class HtmlExporter(ReportExporter):
    def start_exporting(self) -> None:
        self._script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
        style = _asset("report.css")
        allowed = f"img-src data:; style-src {_source_hash(style)}; script-src {_source_hash(self._script)}"
        policy = f"default-src 'none'; {allowed}"
        self.write(_asset("page.html").format(site=html.escape(self.summary.site), policy=policy, style=style))
        self.write('<script type="application/json" id="data">{"rows":[')
        self._rows = 0
        self._sources: dict[str, int] = {}
        self._files: dict[str, int] = {}
        self._targets: dict[tuple[Any, ...], int] = {}

    def export_item(self, row: Row) -> None:
        self._rows += 1
        if self._rows <= MAX_ROWS:
            source = self._sources.setdefault(row.source_url, len(self._sources))
            key = (row.target_url, row.verdict, row.reason, row.error, row.final_url)
            target = self._targets.setdefault(key, len(self._targets))
            values = [source, target, row.href, row.link_text, row.element, row.line, row.count, row.suggestion]
            if row.source_file:
                values += [self._files.setdefault(row.source_file, len(self._files)), row.source_line]
            self.write(("," if self._rows > 1 else "") + _json(values) + "\n")

    def finish_exporting(self) -> None:
        site = self.result.context.site
        targets = [
            [url, verdict, reason, error, self._chain(url) if final_url else [], site.owns(site.from_display(url))]
            for url, verdict, reason, error, final_url in self._targets
        ]
        folders = [problem for problem in self.summary.problems if problem.is_folder]
        rest = {
            "sources": list(self._sources),
            "files": list(self._files),
            "targets": targets,
            "summary": self.summary.to_dict(),
            "folders": [[one.target, one.verdict, one.reason, one.suggestion] for one in folders],
            "started": self.result.context.record.started,
            "trend": self._trend(),
            "rowsLeftOut": max(self._rows - MAX_ROWS, 0),
        }
        self.write(f"],{_json(rest)[1:]}</script>\n<script>{self._script}</script>\n</body>\n</html>\n")

    def _chain(self, shown_url: str) -> list[tuple[str, int | None]]:
        site = self.result.context.site
        target = self.result.context.store.targets.find(urls.without_fragment(site.from_display(shown_url)))
        chain = self.result.checker.chain(target)[0] if target else []
        return [(site.display(hop.url), hop.result.status if hop.result else None) for hop in chain]

    def _trend(self) -> list[tuple[float, int]]:
        record = self.result.context.record
        earlier = self.result.context.store.database.audits.earlier(record)
        points = [(one.started, one.summary["targets"]["broken"]) for one in earlier if one.finished and one.summary]
        return [*points, (record.started, self.summary.targets["broken"])]
