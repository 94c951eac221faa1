"""Tokens and session ids are known by their values. None is sent in a link, stored or printed."""

import random
import uuid
from base64 import urlsafe_b64encode
from urllib.parse import quote

import pytest
from support.web import Say, anchors, html, moved

LOGIN = "Cookie: who=ann"
SHAPES = {
    "hex": lambda generator: generator.randbytes(16).hex(),
    "short": lambda generator: f"a{generator.randbytes(4).hex()}1",
    "base64": lambda generator: urlsafe_b64encode(generator.randbytes(30)).decode(),
    "uuid": lambda generator: str(uuid.UUID(bytes=generator.randbytes(16))),
}


def everything_written(audit, run):
    return run.text.encode() + b"".join(path.read_bytes() for path in audit.folder.rglob("*") if path.is_file())


@pytest.mark.parametrize("shape", SHAPES)
def test_a_token_is_known_by_where_else_its_value_is(site, other, audit, shape):
    generator = random.Random(shape)
    in_field, in_meta, in_cookie, in_links, in_path, as_name = tokens = [SHAPES[shape](generator) for _ in range(6)]
    hrefs = [f"/a?k={in_field}", f"/b/{in_meta}", f"/c.json?z={in_cookie}", f"/x/1/{in_path}", f"/x/2/{in_path}"]
    hrefs += [f"/d?rt={in_links}", f"/e?n=5&my_key={in_links}", f"/f?{as_name}=1", "/next", "/gone"]
    hrefs += [other.url(f"/share?u={quote(site.url(hrefs[0]), safe='')}")]
    fields = f'<form method=post><input type=hidden name=k value="{in_field}"><input type=hidden name="{as_name}">'
    page = html(anchors(*hrefs) + fields, head=f'<meta name="k" content="{in_meta}">')
    site["/"] = Say(body=page, headers={"Set-Cookie": f"t={in_cookie}"})
    site.page("/next", f"/g?q={in_links}", "/via")
    site["/via"] = moved(f"/h?v={in_field}", 302)
    run = audit(header=LOGIN, show="all", db="a.db", pages_out="pages", verbose=True)
    assert [row["href"] for row in run.rows if row["verdict"] == "broken"] == ["/gone"]
    assert [token for token in tokens if token in str(site.paths() + other.paths())] == []
    assert [token for token in tokens if token.encode() in everything_written(audit, run)] == []


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("address", ["/doc/{}", "/view?doc={}"])
def test_records_with_random_ids_are_read_though_their_ids_recur(site, audit, shape, address):
    generator = random.Random(shape)
    ids = [SHAPES[shape](generator) for _ in range(3)]
    forms = "".join(f"<form method=post><input type=hidden name=doc value={one}></form>" for one in ids)
    site.page("/", *map(address.format, ids), *(f"/files-of/{one}" for one in ids), body=forms)
    for number, one in enumerate(ids):
        for path in (address.format(one), f"/files-of/{one}"):
            page = Say(body=html(anchors(f"/gone{number}{len(path)}", f"/files-of/{one}") + forms, path))
            site[path] = lambda seen, page=page: page if "cookie" in seen.headers else Say(403)
    assert len(audit(header=LOGIN).rows) == 6


def test_a_token_may_differ_for_each_link(site, audit):
    generator = random.Random(1)
    addresses = ("/n/1/x?k=", "/about/y?t=", "/news/z?t=", "/task/1/go/", "/task/2/go/", "/task/2/go/")
    links = "".join(f'<a href="{address}{SHAPES["hex"](generator)}">Go</a>' for address in addresses)
    site.page("/", *(f"/project/5/doc/{SHAPES['uuid'](generator)}" for _ in range(2)), body=links)
    run = audit(header=LOGIN, show="all")
    assert {run.found()[f"{address}~redacted~"] for address in addresses} == {("skipped", "unsafe")}
    assert [row["verdict"] for row in run.rows if "/doc/" in row["target_url"]] == ["broken"] * 2


def test_records_under_a_number_are_read(site, audit):
    ids = [SHAPES["uuid"](random.Random(number)) for number in range(4)]
    hrefs = [f"/team/3/docs/{ids[3]}", *(f"/show?cat={number}&doc={one}" for number, one in enumerate(ids[:3]))]
    site.page("/", body="".join(f'<a href="{href}">{title}</a>' for href, title in zip(hrefs, SHAPES, strict=True)))
    assert {row["verdict"] for row in audit(header=LOGIN, show="all").rows if row["source_url"]} == {"broken"}


def test_a_token_may_read_like_an_id_or_be_in_a_file_or_an_image(site, audit):
    generator = random.Random(1)
    in_file, as_id, before_id, in_image, folder, project = (SHAPES["hex"](generator) for _ in range(6))
    short, long = "847291036", "8472910365519274038"
    hrefs = [f"/xq/a.pdf?k={in_file}", f"/xq/b.pdf?k={in_file}", f"/fest/3?j={short}"]
    records = [f"/in/{folder}", f"/in/{folder}/card/1"]
    for word in ("ster", "vast"):
        hrefs += [f"/{word}?n=2&form_id={as_id}", f"/do/{before_id}/{word}/2", f"/{word}/2?j={long}"]
        records += [f"/{word}?project_id={project}", f"/{word}?room=2&week=1798329600"]
    fields = "".join(f"<input type=hidden name=j value={value}>" for value in (short, in_image))
    site.page("/", *hrefs, *records, body=f'{fields}<img src="/seen.gif?n=1&j={in_image}">')
    run = audit(header=LOGIN, show="all")
    seen = run.text + str(run.rows) + str(site.paths())
    assert [token for token in (in_file, as_id, before_id, in_image, short, long) if token in seen] == []
    assert {row["href"] for row in run.rows if row["verdict"] == "broken"} == set(records)


@pytest.mark.parametrize("value", ["84729103655192740381", "qzxwvkplmrtybnchdjfgsaeu"])
def test_a_long_cookie_of_the_login_reaches_no_other_host(site, other, audit, value):
    site.page("/", f"/gone?kirjaus={value}", other.url(f"/x?ref={value}"))
    assert value not in audit(header=f"Cookie: kirjaus={value}").text + str(other.paths())


def test_files_that_share_a_version_are_checked(site, audit):
    version = SHAPES["hex"](random.Random(1))
    head = f'<meta name="build" content="{version[::-1]}"><script src="/a.js?v={version[::-1]}"></script>'
    site.page("/", f"/a.pdf?v={version}", f"/b.pdf?v={version}", head=head)
    assert len(audit(header=LOGIN).rows) == 3


@pytest.mark.parametrize("form", ["?PHPSESSID={}", ";jsessionid={}", "?n=1&shop={}", "?sid={}&n=1"])
@pytest.mark.parametrize("is_given", [True, False], ids=["given", "set by the site"])
def test_a_session_id_in_links_is_left_out(site, audit, form, is_given):
    plain = form.format("").replace("shop=", "").replace("sid=&", "").partition("?n=1")[1]

    def night(session):
        links = anchors(*(path + form.format(session) for path in ("/page", "/gone", "/via")))
        cookie = {} if is_given else {"Set-Cookie": f"shop={session}"}
        site["/"] = Say(body=html(f"{links}<a href=/gone2>Session {session}</a>", f"Hi {session}"), headers=cookie)
        site.page(f"/page{plain}", "/gone3")
        site[f"/via{plain}"] = moved(f"/gone4{form.format(session)}")
        run = audit(header=f"Cookie: shop={session}" if is_given else LOGIN, db="a.db", html_out="a.html", verbose=True)
        assert session.encode() not in everything_written(audit, run)
        return run

    assert set(night("k3j9x7q2m5v8b1n4").found()) == {f"/gone{plain}", "/gone2", "/gone3", f"/via{plain}"}
    assert "Changes   4 still broken\n" in night("p8w2e6r9t3y7u1i5").out


def test_a_cookie_whose_value_is_a_word_leaves_links_alone(site, audit):
    site.page("/", "/members/gone", "/lost?session=member")
    assert set(audit(header="Cookie: session=member; name=gone").found()) == {"/members/gone", "/lost"}


def test_a_visitors_session_id_is_left_out_too(site, audit):
    site["/"] = Say(body=anchors("/gone;jsessionid=A1B2C3D4.n1"), headers={"Set-Cookie": "JSESSIONID=A1B2C3D4.n1"})
    assert set(audit().found()) == {"/gone"}


@pytest.mark.parametrize("is_typed", [True, False], ids=["typed", "after a redirect"])
def test_the_token_of_a_start_url_is_sent_and_not_shown(site, audit, is_typed):
    token = SHAPES["hex"](random.Random(1))
    start = f"/admin/?user_token={token}"
    page = Say(body=html(anchors("/gone", "/logout", "/private", f"/admin/x?k={token}")))
    site[start] = lambda seen: page if "cookie" in seen.headers else Say(403)
    site["/"], site["/private"] = moved(start, 302), Say(403)
    run = audit(site.url(start if is_typed else "/"), header=LOGIN, db="a.db", html_out="a.html", log_level="DEBUG")
    assert (run.status, set(run.found())) == (1, {"/gone", "/private"})
    assert token.encode() not in everything_written(audit, run)
    assert {path for path in site.paths() if token in path or "redacted" in path} == {start}


def test_a_session_id_in_the_start_url_is_left_out(site, audit):
    site.page("/", "/gone")
    run = audit(site.url("/?PHPSESSID=k3j9x7q2m5v8b1n4"), header="Cookie: PHPSESSID=k3j9x7q2m5v8b1n4", db="a.db")
    assert (run.pairs(), b"k3j9x7q2m5v8b1n4" in everything_written(audit, run)) == ([("/", "/gone")], False)
