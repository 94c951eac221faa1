"""The report page: one file that works offline. The rows are embedded as JSON, which its script renders."""

import base64
import hashlib
import html
import json
from importlib.resources import files
from typing import Any

from linkaudit.core.rows import Row
from linkaudit.reports.formats.base import ReportExporter

MAX_ROWS = 200_000  # more would make a browser slow; the most severe rows come first
_SCRIPTS = ("dom.js", "model.js", "ticks.js", "address.js", "export.js", "charts.js", "views.js", "app.js")


def _asset(name: str) -> str:
    return files(__name__).joinpath(name).read_text(encoding="utf-8")


def _source_hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _json(value: Any) -> str:
    """With no `<`, nothing in it can close the script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


class HtmlExporter(ReportExporter):
    def start_exporting(self) -> None:
        from linkaudit.reports.formats.html.data import PageData  # it imports the HTML parser

        self._data = PageData(self.result)
        self._script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
        style = _asset("report.css")
        allowed = f"img-src data:; style-src {_source_hash(style)}; script-src {_source_hash(self._script)}"
        policy = f"default-src 'none'; {allowed}"
        self.write(_asset("page.html").format(site=html.escape(self._data.name), policy=policy, style=style))
        self.write('<script type="application/json" id="data">{"rows":[')
        self._rows = 0

    def export_item(self, row: Row) -> None:
        self._rows += 1
        if self._rows <= MAX_ROWS:
            self.write(("," if self._rows > 1 else "") + _json(self._data.values_of(row)) + "\n")

    def finish_exporting(self) -> None:
        for row in self._data.fixed_rows():
            self.export_item(row)
        rest = self._data.tables() | {"rowsLeftOut": max(self._rows - MAX_ROWS, 0)}
        self.write(f"],{_json(rest)[1:]}</script>\n<script>{self._script}</script>\n</body>\n</html>\n")
