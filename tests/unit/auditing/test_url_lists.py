import gzip

import pytest
from support.web import urlset

from linkaudit.auditing.url_lists import read_url_list
from linkaudit.core.errors import UsageError

ANALYTICS = (
    "# Pages and screens\n# 20260101-20261231\n\nPage title,Page path and screen class,Views\nA,/a,12\n,(not set),3\n"
)


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (b"/a\n\n/b,c;d\n", [("/a", 1), ("/b,c;d", 3)]),
        ('\ufeffURL\r\n "/é" \r\nwww.h.example/b # note\r\n'.encode(), [("/é", 2), ("https://www.h.example/b", 3)]),
        ("/a\r/é".encode("utf-16"), [("/a", 1), ("/é", 2)]),
        (ANALYTICS.encode() + b'"B, and more","/b,c","1,200"\n', [("/a", 5), ("/b,c", 7)]),
        (ANALYTICS.replace(",", ";").encode("cp1252") + b"Caf\xe9;/b;1,5\n;;\nTotal;;13\n", [("/a", 5), ("/b", 7)]),
        (b"sep=\t\nMy export\nReferrer\tLanding page\nhttp://g.test/\t/a\n", [("/a", 4)]),
        (b"Top pages,Clicks\nhttps://h.test/a,3\n", [("https://h.test/a", 2)]),
        (b"/a,12\n/b,7\n", [("/a", 1), ("/b", 2)]),
        (b"/a?x=1,2\n/b?y=3,4\n", [("/a?x=1,2", 1), ("/b?y=3,4", 2)]),
        (b"/a;v=1\n/b;v=2\n", [("/a;v=1", 1), ("/b;v=2", 2)]),
        (b"Page,Views\n/a,1\nb.html,2\n", [("/a", 2), ("b.html", 3)]),
        (gzip.compress(urlset("/a", "/b").encode()), [("/a", 2), ("/b", 3)]),
    ],
)
def test_seed_files_as_people_save_them(tmp_path, saved, expected):
    (tmp_path / "f").write_bytes(saved)
    assert [(link[0], link[3]) for link in read_url_list(str(tmp_path / "f"))] == expected


@pytest.mark.parametrize(
    ("saved", "message"),
    [
        (b"", "holds no URL"),
        (b"/a\n/caf\xe9\n", "line 2: this is not UTF-8"),
        (b"/a\nsee the other list\n", "line 2"),
        (b"From,To\n/a,/b\n", "'From' and 'To'"),
        (b"<html></html>", "not a sitemap"),
    ],
)
def test_invalid_or_ambiguous_seed_files(tmp_path, saved, message):
    (tmp_path / "f").write_bytes(saved)
    with pytest.raises(UsageError, match=message):
        read_url_list(str(tmp_path / "f"))
