"""Scrapy's JSON exporters, with a shortcut for rows: ItemAdapter would take most of their time."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from scrapy.exporters import BaseItemExporter, JsonItemExporter, JsonLinesItemExporter

from linkaudit.core.rows import ROW_FIELDS, Row

_values = attrgetter(*ROW_FIELDS)


class _RowExporter(BaseItemExporter):
    def get_serialized_fields(
        self, item: Any, default_value: Any = None, include_empty: bool | None = None
    ) -> Iterable[tuple[str, Any]]:
        if type(item) is Row and self.fields_to_export is None:
            return zip(ROW_FIELDS, _values(item), strict=True)
        return super().get_serialized_fields(item, default_value, include_empty)


class JsonExporter(_RowExporter, JsonItemExporter):
    pass


class JsonLinesExporter(_RowExporter, JsonLinesItemExporter):
    pass
