import re
from importlib.resources import files

import pytest
from cssselect import HTMLTranslator

from linkaudit import data
from linkaudit.core import applications
from linkaudit.core.models import Reason

NAMES = sorted(file.name.removesuffix(".toml") for file in files(data).iterdir() if file.name.endswith(".toml"))


@pytest.mark.parametrize("name", NAMES)
def test_each_file_loads_and_has_no_empty_value(name):
    table = data.load(name)
    assert table
    assert [key for key, value in table.items() if not value] == []


@pytest.mark.parametrize(
    ("name", "key"),
    [("actions", "unsafe_patterns"), *((name, key) for name in ("phrases", "placeholders") for key in data.load(name))],
)
def test_patterns_compile_and_do_not_match_empty_text(name, key):
    for pattern in data.load(name)[key]:
        assert "\b" not in pattern  # in double quotes, TOML reads a word boundary as a backspace
        assert re.compile(pattern).search("") is None


@pytest.mark.parametrize("key", ["mount_points", "api_viewers", "editors"])
def test_css_selectors_compile(key):
    assert HTMLTranslator().css_to_xpath(data.load("vendors")[key])


@pytest.mark.parametrize("application", applications.known(), ids=lambda application: application.name)
def test_an_application_can_be_recognized_and_its_rules_leave_ordinary_pages_alone(application):
    assert application.generator or application.header or application.link
    for pattern in (*application.unsafe, *application.not_read, *application.not_requested):
        assert not any(re.search(pattern, path) for path in ("/", "/index.php?title=Guide", "/docs/guide.html"))
    assert applications.recognize(generator="Hugo 0.120", header="Server: nginx", link="/style.css") == []


def test_the_summary_has_words_only_for_real_reasons():
    assert {reason for table in data.load("summary").values() for reason in table} <= set(Reason)
