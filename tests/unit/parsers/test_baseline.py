import csv
import io
import json

import pytest

from linkaudit.core.errors import UsageError
from linkaudit.parsers.inputs.report import read_baseline

ROWS = [
    {"source_url": "https://s.test/", "target_url": "https://s.test/a?b=1,2", "verdict": "broken", "link_text": "é;"},
    {"source_url": "https://s.test/", "target_url": "https://o.test/x", "verdict": "broken", "link_text": "a\nb"},
    {"source_url": "https://s.test/", "target_url": "https://o.test/y", "verdict": "unverified", "link_text": ""},
]


def as_csv(delimiter=",", heading=str):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([map(heading, ROWS[0]), *(row.values() for row in ROWS)])
    return text.getvalue()


@pytest.mark.parametrize(
    "saved",
    [
        json.dumps(ROWS, indent=2).encode("utf-8-sig"),
        "\r\n".join(map(json.dumps, ROWS)).encode(),
        as_csv().encode(),
        ("sep=;\r\nMy report;;\r\n;;\r\n" + as_csv(";") + ";;;\r\n").encode("cp1252"),
        as_csv("\t", lambda name: name.replace("_", " ").title()).replace("broken", "BROKEN").encode("utf-16"),
    ],
    ids=["json", "jsonl", "csv", "excel", "unicode text"],
)
def test_a_baseline_as_people_save_it(tmp_path, saved):
    (tmp_path / "b").write_bytes(saved)
    targets = ("https://s.test/a?b=1,2", "/a?b=1,2", "https://o.test/x")
    assert read_baseline(str(tmp_path / "b")) == {target: {"/"} for target in targets}


@pytest.mark.parametrize(
    ("saved", "message"),
    [(b"a,b\n1,2", "no target_url"), (b"PK\x03\x04", "save the sheet as CSV"), (b'[{"a', "cut short")],
)
def test_an_invalid_baseline_is_a_usage_error(tmp_path, saved, message):
    (tmp_path / "b").write_bytes(saved)
    with pytest.raises(UsageError, match=message):
        read_baseline(str(tmp_path / "b"))
