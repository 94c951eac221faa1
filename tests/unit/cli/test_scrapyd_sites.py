from datetime import date

import pytest

from linkaudit.cli.scrapyd.sites import read_sites_file
from linkaudit.core.errors import UsageError


@pytest.mark.parametrize(
    ("sites", "message"),
    [
        ("[[site]]\nurl = 'a.test'\nmax_page = 1", "site 1: unknown option max_page"),
        ("[[site]]\nurl = 'a.test'\nheader = ['Cookie: id=1']", "Scrapyd would log it"),
        ("[[site]]\nurl = 'https://me:pw@a.test'", "Scrapyd would log it"),
        (
            "[defaults]\ndb = 'x.db'\n[[site]]\nurl = 'a.test'\n[[site]]\nurl = 'b.test'",
            "two sites would write to x.db",
        ),
        ("[[site]]\nurl = 'a.test'\ncsv_out = 's3://key:secret@bucket/a.csv'", "keys, which Scrapyd would log"),
        ("[[site]]\nurl = 'a.test'\ndb = 'x'\n[[site]]\nurl = 'b.test'\ndb = './x'", "two sites would write"),
        ("[[site]]\nurl = 'a.test'\nnotify = 'https://hooks.test/s3cret'", "notify URL is a secret"),
        ("[[site]]\nurl = 'a.test'\nnotify = 'mailto://me:s3cret@host?to=${TO}'", "notify URL is a secret"),
        ("[[site]]\nurl = 'a.test'\nowner = [{on = 'a', notify = 'slack://s3cret'}]", "notify URL is a secret"),
        ("[[site]]\nurl = 'a.test'\nreport_url = 'reports/{site}'", "report_url must be an http"),
        ("[site]\nurl = 'a.test'", r"\[\[site\]\]"),
    ],
)
def test_errors_in_sites_toml(tmp_path, sites, message):
    (tmp_path / "sites.toml").write_text(f"nodes = ['n']\n{sites}")
    with pytest.raises(UsageError, match=message) as error:
        read_sites_file(tmp_path / "sites.toml", date.today())
    assert "s3cret" not in str(error.value)


def test_sites_toml_as_people_save_it(tmp_path):
    (tmp_path / "sites.toml").write_bytes(
        "\ufeffNodes = 'n'\r\n[[Sites]]\r\nURL = 'a.test'\r\nCSV-out = '{site}'\r\n".encode()
    )
    assert read_sites_file(tmp_path / "sites.toml", date.today())[1][0].arguments == {
        "url": "a.test",
        "csv_out": "a.test",
    }


@pytest.mark.parametrize(
    ("name", "filled"),
    [("Cafe\u0301", "Caf\u00e9"), ("हिंदी", "हिंदी"), ("../a b", "_a_b"), ("..", "a.test"), ("{date}", "_date_")],
)
def test_a_name_keeps_its_letters_in_a_path(tmp_path, name, filled):
    (tmp_path / "sites.toml").write_text(
        f"nodes = 'n'\n[[site]]\nurl = 'a.test'\nname = '{name}'\ndb = '{{site}}'", "utf-8"
    )
    assert read_sites_file(tmp_path / "sites.toml", date.today())[1][0].arguments["db"] == filled
