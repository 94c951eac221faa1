import random

import pytest

from linkaudit.core.flags import LinkKind
from linkaudit.parsers.css import links_in_css, read_stylesheet
from linkaudit.parsers.html.page import read_page
from linkaudit.parsers.sitemap import read_sitemap

PAGE = "https://example.org/dir/page"


def hrefs(markup, **how):
    return [link[0] for link in read_page(markup.encode(), PAGE, **how).links]


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<a href=one>1</a><map><area href=two></map>", ["one", "two"]),
        ("<img src=a srcset='b 1x, c,d 2x,e,'>", ["a", "b", "c,d", "e"]),
        ("<picture><source srcset='a 100w'><img src=''></picture>", ["a"]),
        ("<video src=a poster=b><source src=c><track src=d></video><audio src=e></audio>", list("abcde")),
        ("<object data=a></object><embed src=b><iframe src=c></iframe><script src=d></script>", list("abcd")),
        ("<frameset><frame src=a></frameset>", ["a"]),
        ("<svg><a xlink:href=a /><image href=b /><use href='c#i'/><use href='#local'/></svg>", ["a", "b", "c#i"]),
        ("<form action=a></form><form action=b method=POST></form><form></form>", ["a"]),
        ("<form method=post><button formaction=a></button><button formaction=b formmethod=get></button></form>", ["b"]),
        ("<input type=image src=a><input type=text src=b>", ["a"]),
        ("<meta http-equiv=Refresh content=\"5 ; URL = 'a b'\"><meta http-equiv=refresh content=60>", ["a b"]),
        (
            "<meta property=og:image content=a><meta name=twitter:image content=b><meta name=author content=c>",
            list("ab"),
        ),
        ("<link rel=preload as=image imagesrcset='a 1x' href=b><link rel='shortcut icon' href=c>", list("abc")),
        (
            "<link rel=Preconnect href=a><link rel=pingback href=b><link rel=EditURI href=c><link rel=profile href=d>",
            [],
        ),
        ("<link rel='https://api.w.org/' href=a><link rel=alternate type='application/json+oembed' href=b>", []),
        (
            "<link rel=edit-form href=a><link rel=made-up href=b><link rel=Next href=c><link rel=fluid-icon href=d>",
            ["c", "d"],
        ),
        (
            "<base href=/x/><a href=#a data-toggle=tab></a><a href=#a role=tab></a><a href=#gone role=tab></a>"
            "<a href=#b data-v-1f></a><p id=a><p id=b>",
            ["#gone", "#b"],
        ),
        ("<link itemprop=availability href=a><link rel=schema.DC href=b>", []),
        ("<p style='background:url(a)'><style>@import 'b';</style><table background=c></table>", ["b", "a", "c"]),
        ("<!-- <a href=a> --><textarea><a href=b></textarea><script>'<a href=c>'</script>", []),
        ("<template><a href='{{x}}'></a></template><p><template shadowrootmode=open><a href=a></a></template>", ["a"]),
        ("<noscript><img src=a></noscript><iframe src=no srcdoc='<img src=b>'></iframe>", ["a", "b"]),
        ("<a href='/cdn-cgi/l/email-protection#12'>mail</a><a name=top></a>", []),
        ("<form action='/find?old=1'></form><style type=text/less>a{top:url(@b)}</style>", ["/find"]),
        ("<iframe srcdoc='<base href=/x/y><img src=a><img src=/b>'></iframe>", ["/x/a", "/b"]),
        (
            "<iframe srcdoc='<base href=//c.test/x/><img src=a><img src=/b>'>",
            ["https://c.test/x/a", "https://c.test/b"],
        ),
        (
            "<img data-src=a.png data-srcset='/b 1x, c.webp 2x'><img data-src=id-7><img data-src='/{{a}}'>",
            ["a.png", "/b", "c.webp"],
        ),
        ("<b><a href=a>one</b> two<p>three</a>", ["a"]),
    ],
)
def test_links_of_a_page(markup, expected):
    assert hrefs(markup) == expected


def test_a_link_has_its_line_and_its_text_or_alt():
    markup = (
        b"<p>\n<a href=a>Our <b>prices</b></a>\n<a href=b><img src=c alt=Logo></a>\n<style>\n\np{top:url(d)}</style>"
    )
    links = read_page(markup, PAGE).links
    assert [link[2:] for link in links] == [
        ("a", 2, "Our prices"),
        ("a", 3, "Logo"),
        ("img", 3, "Logo"),
        ("style", 6, ""),
    ]


def test_xhtml_closes_any_element_with_a_slash():
    assert hrefs('<html><script src="a"/><title/><a href="b">x</a></html>', is_xhtml=True) == ["a", "b"]


@pytest.mark.parametrize(
    ("body", "charset"),
    [
        ("<a href=ż>".encode(), None),
        ("<a href=ż>".encode(), "no-such-charset"),
        ("<a href=ż>".encode("iso-8859-2"), "latin2"),
        ("<meta charset=iso-8859-2><a href=ż>".encode("iso-8859-2"), None),
        ("<a href=ż>".encode("utf-16"), "utf-8"),
    ],
)
def test_any_declared_encoding(body, charset):
    assert read_page(body, PAGE, charset).links[0][0] == "ż"


@pytest.mark.parametrize(
    ("css", "expected"),
    [
        ("a{b:url(x) URL( 'y' )}", ["x", "y"]),
        ("@import 'a' screen; @import url(b) supports(background:url(no));", ["a", "b"]),
        ("/* url(a) */ a{content:'url(b)';filter:url(#c);d:url()}", []),
        ("a{b:image-set('x' 1x type('image/avif'), url(y) 2x)}", ["x", "y"]),
        ("@namespace svg url(http://www.w3.org/2000/svg); @media print{a{b:url(x)}}", ["x"]),
        ("@font-face{src:url(x) format('woff2')}", ["x"]),
        ("a{b:url(x\\ y)}", ["x y"]),
    ],
)
def test_links_of_a_stylesheet(css, expected):
    assert sorted(link[0] for link in links_in_css(css, "css", 1)) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "<urlset><url><loc>/a?x=1&copy=2&amp;y</loc></url><url><loc> b\n</loc></url></urlset>",
            ["/a?x=1&copy=2&y", "b"],
        ),
        ("Warning: oops\n<?xml version='1.0'?><URLSET><URL><LOC><![CDATA[ /a&amp; ]]></LOC></URL>", ["/a&amp;"]),
        ("<s:urlset><!-- <s:loc>/no</s:loc> --><s:url><s:loc>/a</s:loc></s:url></s:urlset>", ["/a"]),
        ("<urlset><url><loc>/a</loc><xhtml:link rel='alternate' href='/b'/></url></urlset>", ["/a", "/b"]),
        ("<rss><channel><atom:link rel='self' href='/no'/><item><link>/a</link></item></channel></rss>", ["/a"]),
        ('<feed><link rel="hub" href="/no"/><entry><link href="/a"/></entry></feed>', ["/a"]),
        ("\ufeffhttp://h/a\r\n\r\n# note\r\n HTTPS://h/b \r\n", ["http://h/a", "HTTPS://h/b"]),
        ("<urlset/>", []),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_entries_of_a_sitemap(text, expected, encoding):
    assert [link[0] for link in read_sitemap(text.removeprefix("\ufeff").encode(encoding)).links] == expected


def test_an_index_and_robots_txt_name_sitemaps():
    index = read_sitemap(b"<sitemapindex>\n<sitemap>\n<loc>/a</loc></sitemap></sitemapindex>")
    robots = read_sitemap(b"User-agent: *\r\nSITEMAP: /a\r\n", is_robots_file=True)
    assert [(link[0], link[1], link[3]) for link in (*index.links, *robots.links)] == [
        ("/a", LinkKind.SITEMAP, 3),
        ("/a", LinkKind.SITEMAP, 2),
    ]


@pytest.mark.parametrize("body", [b"", b"hello", b"<html><a href='http://h/'>\nhttp://h/a\n</html>"])
def test_files_that_are_not_sitemaps(body):
    assert read_sitemap(body) is None


PIECES = [
    *(
        b"<a href=",
        b"<img srcset=",
        b"<style>",
        b"</style>",
        b"<svg>",
        b"<base href=",
        b"<iframe srcdoc=",
        b"<template>",
    ),
    *(b"<meta http-equiv=refresh content=", b"<meta charset=", b"utf-16", b"<urlset>", b"<loc>", b"<![CDATA[", b"<!--"),
    *(
        b"url(",
        b"@import",
        b"@charset ",
        b"image-set(",
        b"&#xD800;",
        b"\\d800 ",
        b"\xff\xfe",
        b"\x00",
        b"http://[",
        b"0;",
    ),
    *(bytes([byte]) for byte in b"\"'>(){},;# \n/"),
]


@pytest.mark.parametrize("seed", range(5))
def test_any_bytes_give_links_that_can_be_stored(seed):
    generator = random.Random(seed)
    for _ in range(400):
        parts = (generator.choice([*PIECES, generator.randbytes(3)]) for _ in range(generator.randrange(40)))
        body = b"".join(parts)
        charset = generator.choice([None, "utf-8", "utf-16", "shift_jis", "hex", "idna", "utf-7", "nonsense"])
        documents = [read_page(body, PAGE, charset, is_xhtml=xhtml) for xhtml in (False, True)]
        for document in filter(None, [*documents, read_stylesheet(body, charset), read_sitemap(body, charset)]):
            for href, kind, element, line, text in document.links:
                assert kind and element and line >= 0
                assert (href + text).encode().decode() == href + text


@pytest.mark.parametrize(("encoding", "word"), [("cp1251", "новости"), ("shift_jis", "お知らせ"), ("cp1252", "café")])
def test_a_page_that_declares_no_encoding(encoding, word):
    assert read_page(f"<p>{f'{word} ' * 30}<a href='/{word}'>a</a>".encode(encoding), PAGE).links[0].href == f"/{word}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("<urlset><url><loc>/p<![CDATA[?a=1&amp;]]><!-- c -->&amp;b</loc></url>", ["/p?a=1&amp;&b"]),
        (
            "<urlset><url><loc>/a</loc><video:video><video:thumbnail_loc>/t</video:thumbnail_loc>"
            "<video:content_loc>/v</video:content_loc><video:player_loc a='b'>/p</video:player_loc></video:video>",
            ["/a", "/t", "/v", "/p"],
        ),
        (
            "<rss><item><guid>http://a/1</guid></item><item><guid>http://old/2</guid><link>/2</link></item>"
            "<item><guid isPermaLink='false'>http://a/3</guid><enclosure url='/3.mp3'/></item></rss>",
            ["http://a/1", "/2", "/3.mp3"],
        ),
        (
            "<feed xml:base='http://a/blog/'><entry xml:base='2020/'><link href='one'/></entry>"
            "<entry><link href='two'/><link rel='enclosure' xml:base='/m/' href='2.ogg'/><link rel='edit' href='x'/>",
            ["http://a/blog/2020/one", "http://a/blog/two", "http://a/m/2.ogg"],
        ),
    ],
)
def test_less_usual_entries(text, expected):
    assert [link.href for link in read_sitemap(text.encode()).links] == expected


@pytest.mark.parametrize(
    ("meta", "robots"),
    [
        ("name=robots content=none", "nofollow noindex"),
        ("http-equiv=X-Robots-Tag content=noindex", "noindex"),
        ("http-equiv=Content-Security-Policy content=\"object-src 'none'\"", ""),
    ],
)
def test_only_a_meta_for_robots_gives_their_directives(meta, robots):
    assert read_page(f"<meta {meta}><p>Text".encode(), "http://site.test/").features.robots == robots
