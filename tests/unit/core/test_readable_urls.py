from urllib.parse import quote

import pytest

from linkaudit.core.urls.readable import readable


def punycode(host):
    return ".".join(
        label if label.isascii() else f"xn--{label.encode('punycode').decode()}" for label in host.split(".")
    )


@pytest.mark.parametrize("text", ["новости", "日本語・ページ", "Café", "Cafe\u0301", "हिन्दी", "مرحبا", "😀"])
def test_escaped_letters_are_decoded(text):
    assert readable(f"https://a.example/{quote(text)}?q={quote(text)}") == f"https://a.example/{text}?q={text}"


@pytest.mark.parametrize(
    "text", "/?#%& a\n\x85\xa0\xad\u200b\u202e\u2066\u3000\u3164\ufe0f\u2800\uff0f\uff1f\u2215\ue000"
)
def test_what_could_mislead_stays_escaped(text):
    escaped = "".join(f"%{byte:02X}" for byte in text.encode())
    assert readable(f"/%D1%8F{escaped}%D1%8F") == f"/я{escaped}я"


@pytest.mark.parametrize(
    "url", ["/caf%E9", "/%d0", "/%", "/%25D0%25BD", "/xn--p1ai", "http://xn--/", "http://xn--a-/", ""]
)
def test_what_is_not_encoded_text_is_unchanged(url):
    assert readable(url) == url


@pytest.mark.parametrize(
    ("host", "is_decoded"),
    [
        ("пример.рф", True),
        ("www.münchen.example", True),
        ("日本語ドメイン.example", True),
        ("p\u0430ypal.example", False),
        ("\u0430\u0440\u0440\u04cf\u0435.example", False),
        ("a\u2044b.example", False),
    ],
)
def test_hosts(host, is_decoded):
    assert readable(f"https://{punycode(host)}:8/a") == f"https://{host if is_decoded else punycode(host)}:8/a"
