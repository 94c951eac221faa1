import re

import pytest

from linkaudit.core.errors import UsageError
from linkaudit.options import Options, load_options
from linkaudit.options.credentials import Credentials
from linkaudit.options.start import start_of
from linkaudit.options.table import keys_of

CONFIG = "max_pages = 25\nskip_external = true\nexclude = ['\\.zip$']\n\n[[rule]]\npattern = 'x'\naccept = [403]\n"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("max_pages", "25", 25),
        ("skip_external", "YES", True),
        ("skip_external", "False", False),
        ("subdomains", "1", True),
        ("exclude", "a,b\r\n\nc{1,2}", [re.compile("a,b"), re.compile("c{1,2}")]),
        ("soft_404", "Off", "off"),
    ],
)
def test_values_given_as_text(name, text, value):
    assert getattr(load_options({name: text}), name) == value


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"max_page": "1"}, "unknown option max_page; did you mean max_pages?"),
        ({"max_pages": "0"}, "invalid max_pages"),
        ({"exclude": "("}, "invalid exclude: '(' is not a regular expression"),
        ({"delay": "3-1"}, "invalid delay"),
        ({"max_time": "soon"}, "invalid max_time"),
        ({"timeout": "nan"}, "invalid timeout"),
        ({"show": "dead"}, "invalid show"),
        ({"header": "s3cret"}, "a header is written 'Name: value'"),
        ({"fail_on": "old"}, "invalid fail_on"),
        ({"ignore": '[{"url": "/a", "reason": " "}]'}, "ignore 1: reason is missing"),
        ({"ignore": [{"url": "/a", "reason": "b", "until": "1.2.2030"}]}, "ignore 1: invalid until: '1.2.2030' is not"),
        ({"ignore": ["/a"]}, "write each one under [[ignore]]"),
        ({"owner": [{"on": "a", "notfy": "s3cret"}]}, "owner 1: unknown option notfy; did you mean notify?"),
        ({"owner": [{"on": "a", "pages": "b", "notify": "s3cret"}]}, "owner 1: the option on is given twice"),
        ({"rule": [{"pattern": "a", "accept": [99]}]}, "rule 1: invalid accept: it must be a whole number from 100"),
        ({"rule": "[{"}, "invalid rule"),
        ({"login": {"url": "/a", "password": "s3cret"}}, "login: unknown option password; the form's fields go in"),
        ({"login": {"url": "/a", "fields": "s3cret"}}, "login: invalid fields"),
        ({"render": "yes"}, "invalid render: it must be off, auto or all"),
        ({"pdf": "2"}, "invalid pdf: it must be true or false"),
        ({"alias": {"a": "b"}}, "invalid alias: it must be a list"),
        ({"config": "absent.toml"}, "can't read absent.toml"),
    ],
)
def test_errors_name_the_option(arguments, message):
    with pytest.raises(UsageError) as caught:
        load_options(arguments)
    assert message in str(caught.value)
    assert "s3cret" not in str(caught.value)


@pytest.mark.parametrize("empty", ['""', '" "', "[]", "{}"])
def test_an_empty_value_in_the_file_counts_as_not_given(tmp_path, empty):
    expected = load_options({}, {"user_agent": "from the settings"})
    (tmp_path / "linkaudit.toml").write_text("".join(f"{name} = {empty}\n" for name in keys_of(Options)))
    assert load_options({}, {"user_agent": "from the settings"}) == expected
    (tmp_path / "linkaudit.toml").write_text(f"[[rule]]\npattern = 'x'\ndelay = {empty}")
    assert load_options({}).rule[0].delay is None


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG,
        "\ufeff" + CONFIG.replace("\n", "\r\n"),
        CONFIG.replace("max_pages", "Max-Pages").replace("rule", "Rules"),
    ],
)
def test_the_config_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "linkaudit.toml").write_bytes(saved.encode())
    options = load_options({})
    assert (options.max_pages, options.exclude, options.rule[0].accept) == (25, [re.compile(r"\.zip$")], [403])
    assert load_options({"max_pages": 3, "skip_external": False}).max_pages == 3


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (CONFIG.encode("utf-16"), "not UTF-8"),
        (b'exclude = ["\\.zip"]', "single quotes"),
        (CONFIG.encode() + b"timeout = 3", "move it above the file's first table"),
        (b"[rule]\npattern = 'x'", "[[rule]]"),
    ],
)
def test_a_config_file_that_cannot_be_read_says_why(tmp_path, saved, message):
    (tmp_path / "linkaudit.toml").write_bytes(saved)
    with pytest.raises(UsageError, match=r"linkaudit\.toml") as caught:
        load_options({})
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("https://www.example.org/a", {"Authorization", "X-Site"}),
        ("http://example.org/a", set()),
        ("https://api.forge.test/a", {"X-Forge"}),
        ("http://api.forge.test/a", set()),
        ("https://example.org/go?to=api.forge.test", {"Authorization", "X-Site"}),
        ("https://example.org/out/api.forge.test/a", {"Authorization", "X-Site"}),
        ("https://evil.test/?api.forge.test", set()),
        ("https://api.forge.test.evil.test/", set()),
    ],
)
def test_where_secrets_go(url, names):
    rule = {"pattern": r"api\.forge\.test", "headers": {"X-Forge": "b"}}
    options = load_options({"url": "https://me:pw@example.org", "header": "X-Site: a", "rule": [rule]})
    assert set(Credentials(options, start_of(options)).headers_for(url)) == names


@pytest.mark.parametrize(
    ("pattern", "hosts"),
    [
        (r"^https://api\.github\.com/", ["api.github.com"]),
        (r"^https?://(www\.)?forge\.test/(a|b)\.json", ["forge.test"]),
        (r"one\.test|two\.test:8443", ["one.test", "two.test:8443"]),
        ("localhost:8000/", ["localhost:8000"]),
        (r"/api/v1\.2/", []),
        (r"index\.php\?to=a\.test", []),
        (r"\.pdf$", []),
    ],
)
def test_the_hosts_that_a_rule_names(pattern, hosts):
    assert load_options({"rule": [{"pattern": pattern}]}).rule[0].hosts == hosts
