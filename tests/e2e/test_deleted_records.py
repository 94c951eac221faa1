"""Records that are gone and return 200, told from real pages by a made-up value of the same shape."""

import random
import re
import uuid

import pytest
from support.web import Say, anchors, html, moved

ALL = "broken,unverified,warning"
SHAPES = {  # a route, and what its ids must look like
    "/topic/{}": r"\d+",
    "/thread-{}.html": r"\d+",
    "/orders/{}/view": r"\d+",
    "/t/{}/TITLE": r"\d+",
    "/forum.php?fid={}": r"\d+",
    "/read.php?f=2&t={}": r"\d+",
    "/file/{}": r"[\da-f]{24}",
    "/ticket/{}/": r"[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}",
    "/index.cgi?slug={}": r"[a-z][\w-]+",
}


def words(generator, count):
    return " ".join("".join(generator.choices("bdfgkmpqvxz", k=7)) for _ in range(count))


def page(title, text, header=""):
    return Say(body=html(f"<div>{header}</div><h1>{title}</h1><p>{text}</p>", title))


def value_like(generator, shape):
    if shape == r"\d+":
        return str(generator.randrange(2, 1900))
    if "{8}" in shape:
        return str(uuid.UUID(int=generator.getrandbits(128), version=4))
    return f"a{generator.getrandbits(92):023x}" if "{24}" in shape else words(generator, 1)


@pytest.mark.parametrize("seed", range(6))
def test_whatever_the_wording_ids_and_order(site, other, audit, seed):
    """No word is of any language. Each route gives 404 for a value of another shape."""
    generator = random.Random(seed)
    header = words(generator, (0, 70, 300)[seed % 3])
    host, errors, live, dead = (site, other)[seed % 2], {}, [], []
    for route, shape in SHAPES.items():
        regex = re.escape(route).replace(r"\{\}", shape).replace("TITLE", r"[\w-]+")
        errors[regex] = page(words(generator, 2), words(generator, generator.randrange(2, 12)), header)
        values = list(dict.fromkeys(value_like(generator, shape) for _ in range(generator.randrange(4, 7))))
        paths = [route.format(value).replace("TITLE", words(generator, 3).replace(" ", "-")) for value in values]
        count = generator.randrange(1, 3)
        dead, live = dead + paths[:count], live + paths[count:]
    for path in live:
        host[path] = page(words(generator, 2), words(generator, generator.randrange(40, 300)), header)
    host["/index.cgi?slug="] = page("Index", words(generator, 40), header)
    host.otherwise = lambda seen: next((errors[one] for one in errors if re.fullmatch(one, seen.path)), Say(404))
    site.page("/", *map(host.url, generator.sample(live + dead, len(live + dead))))
    expected = dead if host is site else map(host.url, dead)
    assert audit(show=ALL).found() == dict.fromkeys(expected, ("broken", "soft_404"))


@pytest.mark.parametrize("on_site", [True, False])
def test_real_pages_that_a_made_up_value_gets_too(site, other, audit, on_site):
    generator = random.Random(0)
    names, texts = ([words(generator, count) for _ in range(9)] for count in (2, 80))
    months = ["Tammikuu", "Helmikuu", "Maaliskuu", "Huhtikuu", "Toukokuu"]

    def record(number, short):
        return page(names[number], "Lyhyt." if number == short else texts[number])

    def month(number):  # the current month, which is empty, for an invalid one
        number = number if 1 <= number <= 5 else 4
        pager = anchors(*(f"/month/{one}" for one in (number - 1, number + 1) if 1 <= one <= 5))
        return page(months[number - 1], texts[number] * (number < 3) + pager)

    routes = {
        "/ignored?id=": lambda n: page("Aukiolo", "Yhdeksästä viiteen."),
        "/clamped/": lambda n: record(min(max(n, 1), 4), short=4),
        "/index.php?page=": lambda n: record(min(max(n, 1), 4), short=4),
        "/sent/": lambda n: record(n, short=4) if n <= 4 else moved("/sent/4", 302),
        "/default?id=": lambda n: record(n if 1 <= n <= 4 else 1, short=1),
        "/list?page=": lambda n: page(f"Uutiset, sivu {min(n, 4)}", texts[n] if n < 4 else "Yksi."),
        "/shop?category_id=": lambda n: page("Tuotteet", texts[n] if n < 3 else "Nothing found."),
        "/shop?colour=": lambda n: page("Tuotteet", texts[n]) if n < 3 else page("Nothing found", ""),
        "/find?q=saws&id=": lambda n: record(n, short=0) if n < 3 else page("Ei osumia", ""),
        "/month/": month,
        "/calendar/2024/": lambda n: page(months[n - 1], texts[n]) if n < 3 else page("Kalenteri", "Tyhjä."),
        "/year/201": lambda n: page(f"Arkisto 201{n}", texts[n] if n < 3 else "Tyhjä."),
        "/wiki/": lambda n: record(n, short=0) if n < 3 else page(n, "<form><textarea></textarea></form>"),
    }

    def otherwise(seen):
        return routes["/calendar/2024/"](9) if seen.path.startswith("/calendar/") else Say(404)

    def respond(seen):
        start = re.fullmatch(r"(.*?(?:/201(?=\d$))?)(\d+)", seen.path)
        return routes[start[1]](int(start[2])) if start and start[1] in routes else otherwise(seen)

    host = site if on_site else other
    host.otherwise = respond
    site.page("/", *(host.url(f"{route}{number}") for route in routes for number in range(1, 5)))
    found = audit(show=ALL).found("verdict")
    assert {url: verdict for url, verdict in found.items() if verdict == "broken"} == {}
    assert all("/wiki/" in url for url, verdict in found.items() if verdict == "unverified")


def test_a_lone_link_is_compared_with_the_first_record(site, new_site, audit):
    generator = random.Random(0)
    error, record = page("Hups", "Tyhjä."), page("Sahat", words(generator, 80))
    erring, sending, ignoring, by_title = hosts = [new_site() for _ in range(4)]
    for host, response in zip(hosts, (error, moved("/", 302), error, page("Sahat", "Lyhyt.")), strict=True):
        host.otherwise = lambda seen, say=response: say if re.fullmatch(r"/t/\d+/sahat", seen.path) else Say(404)
        host["/"] = page("Koti", words(generator, 80))
    erring["/t/1/sahat"] = sending["/t/1/sahat"] = record
    site.page("/", *(host.url("/t/99/sahat") for host in hosts))
    assert set(audit().found()) == {erring.url("/t/99/sahat"), sending.url("/t/99/sahat")}
    assert audit(show=ALL).found("verdict")[ignoring.url("/t/99/sahat")] == "warning"
    assert by_title.methods("/t/1/sahat") == ["GET", "GET"]  # once in each audit


def test_a_download_that_gives_a_page_in_place_of_its_file(site, audit):
    site.otherwise = lambda seen: page("Hups", "Tyhjä.") if seen.path.startswith("/get?") else Say(404)
    site.file("/get?id=5", "application/zip")
    site.page("/", "/get?id=5", "/get?id=6")
    assert set(audit().found()) == {"/get?id=6"}
