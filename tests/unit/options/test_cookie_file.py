import pytest

from linkaudit.core.errors import UsageError
from linkaudit.options.credentials import read_cookie_file

LINE = "#HttpOnly_.example.org\tTRUE\t/\tTRUE\t0\tid\ta=b"


def read(tmp_path, content, home="https://www.example.org/"):
    (tmp_path / "cookies.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [cookie.set_cookie for cookie in read_cookie_file(str(tmp_path / "cookies.txt"), home)]


@pytest.mark.parametrize(
    "content",
    [
        f"# Netscape HTTP Cookie File\n\n{LINE}\n",
        f"\ufeff{LINE}\r\n",
        LINE.encode("utf-16"),
        LINE.replace("\t", "    "),
        LINE.replace("\t0\t", "\t\t"),
        LINE.replace("\t0\t", "\t4102444800.5\t"),
        f"{LINE}\nother.test\tFALSE\t/\tFALSE\t0\tx\t\nexample.org\tFALSE\t/\tFALSE\t1\told\t1",
    ],
)
def test_files_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == ["id=a=b; Path=/; Domain=example.org; Secure"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no cookie for example.org"),
        (LINE.replace("example", "notexample"), "no cookie for example.org"),
        (LINE.replace("\t0\t", "\t1000\t"), "only expired cookies"),
        ('[{"name": "id", "value": "s3cret"}]', "cookies.txt:1 is not a cookie"),
    ],
)
def test_a_file_that_is_of_no_use_is_refused(tmp_path, content, message):
    with pytest.raises(UsageError, match=message) as error:
        read(tmp_path, content)
    assert "s3cret" not in str(error.value)
