"""Content is read. An application's tools, sort orders and calendars are only checked, or sampled."""

import re
import secrets
import shlex

import pytest
from support.web import Say, anchors, html

NOINDEX = '<meta name="robots" content="noindex">'


def test_noindex_and_nofollow_leave_out_only_other_views_of_a_page(site, audit):
    views = ["/guide?action=history", "/guide/edit", "/index.php?title=Guide&oldid=3"]
    site.page("/", "/guide", "/members", "/guide/history", body='<a rel="nofollow" href="/menu">x</a>')
    site.page("/guide", *views[1:], "/guide?page=2", body=f'<a rel="nofollow" href="{views[0]}">x</a>')
    site[views[0]] = Say(body=html(anchors("/old0"), "History: Title of /guide"))
    site[views[1]] = Say(body=html(anchors("/old1"), "Title of /guide"), headers={"X-Robots-Tag": "noindex"})
    site[views[2]] = Say(body=html(anchors("/old2"), "Title of /guide", NOINDEX + "<link rel=canonical href=/guide>"))
    site["/guide/history"] = Say(body=html(anchors("/gone0"), "How we began", NOINDEX))
    for number, path in enumerate(["/members", "/menu", "/guide?page=2"], 1):
        site.page(path, f"/gone{number}", head=NOINDEX)
    content = {f"/gone{number}" for number in range(4)}
    run = audit()
    assert set(run.found()) == content
    pasted = shlex.split(re.search(r"add .*(--read .*)", run.out)[1])
    assert len(set(audit(read=pasted[1]).found()) - content) == 1
    assert set(audit(read_all=True).found()) == {*content, "/old0", "/old1", "/old2"}


def test_a_listed_page_is_read_whatever_it_says(site, audit):
    site.page("/", "/a", "/a?print=1")
    site.page("/a")
    site["/a?print=1"] = Say(body=html(anchors("/gone"), "Title of /a", NOINDEX))
    (audit.folder / "urls.txt").write_text(site.url("/a?print=1"))
    assert (audit().pairs(), audit(urls="urls.txt").pairs()) == ([], [("/a?print=1", "/gone")])


def test_a_duplicate_is_reported_under_its_canonical_url_and_page_two_is_not_one(site, audit):
    canonical = '<link rel="canonical" href="/list">'
    site.page("/", "/alias", "/list")
    for path in ("/alias", "/list"):
        site.page(path, "/gone", "/list?page=2", head=canonical, body=f'<img src="/pixel.png?from={path}">')
        site.file(f"/pixel.png?from={path}")
    site.page("/list?page=2", "/gone", "/post", head=canonical)
    site.pages("/post")
    assert audit().pairs() == [("/list", "/gone"), ("/list?page=2", "/gone")]


def calendar(seen):
    year, month = map(int, re.findall(r"\d+", seen.path) or (2026, 6))
    steps = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
    days = "".join(f"<td>{day}" for day in range(1, 29 + month % 4))
    links = anchors(*(f"/app/{y}/{m + 1}" for y, m in steps))
    return Say(body=html(f"<h2>March {year}</h2><table>{days}</table>{links}", f"{year}-{month}"))


def calendar_with_days(seen):
    """Each month also has links of its own: to its days, to share it, to export it, and to count the visit."""
    if "/day" in seen.path or "/ical" in seen.path:
        return Say(body=html(f"<p>Nothing on {seen.path}</p>"))
    page = calendar(seen)
    page.body += anchors(*(f"{seen.path}/day/{day}" for day in range(1, 29)), f"{seen.path}/ical")
    page.body += f'<a href="https://share.test/?u=https://site.test{seen.path}">Share</a>'
    return page


def filters(seen):
    base = seen.path + ("&" if "?" in seen.path else "?")
    links = anchors(*(f"{base}{name}=1" for name in ("red", "big", "new", "soft", "cheap", "blue")))
    return Say(body=html(f"{links}<p>{seen.path}", "Shirts"))


def sort_orders(seen):
    """As in Django's admin, each order leads to more, and every link passes the order on."""
    order = seen.path.partition("o=")[2]
    rows = sorted(["pear", "plum", "fig"], key=lambda name: hash(name + order))
    links = anchors(*(f"/app/?o={column}.{order}" for column in range(5)))
    return Say(body=html(links + "".join(f'<a href="/fruit?back=o%3D{order}">{name}</a>' for name in rows), "Fruit"))


def session_ids(seen):
    token = secrets.token_hex(16)
    return Say(body=f"<p>Request {token}0</p>" + anchors(f"/app/?s={token}0"))


def empty_pages(seen):
    number = int(seen.path.partition("=")[2] or 0)
    return Say(body=html(f"<h2>Page {number}</h2><p>No results.</p>" + anchors(f"/app/?page={number + 1}")))


@pytest.mark.parametrize(
    ("pattern", "most"),
    [
        (calendar, 80),
        (calendar_with_days, 450),
        (filters, 450),
        (sort_orders, 140),
        (session_ids, 70),
        (empty_pages, 70),
    ],
)
def test_an_endless_pattern_is_sampled(site, audit, pattern, most):
    site.page("/fruit")
    pages = {"/app": pattern, "/fruit": lambda _: site.routes["/fruit"]}
    site.otherwise = lambda seen: pages.get(re.match(r"/\w*", seen.path)[0], lambda _: Say(404))(seen)
    site.page("/", "/app/", "/gone")
    run = audit(show="broken,unverified,warning", skip_external=True)
    assert run.pairs() == [("/", "/gone")]
    assert len(site.seen) < most
    assert re.search(r"\d+ pages? like /app/", run.out)


def test_sort_orders_do_not_repeat_the_rows_of_their_list(site, audit):
    orders = [f"/list?sort={number}" for number in range(200)]
    site.page("/", "/list")
    for path in ("/list", *orders):
        site[path] = Say(body=html("<p>Pears</p>" + anchors("/gone", *orders), "Fruit"))
    assert len(audit().rows) <= 2
    assert len(site.seen) < 70


def test_a_duplicate_keeps_the_row_of_an_anchor_that_only_its_canonical_page_has(site, audit):
    site.page("/", "/v1", "/latest")
    site.page("/latest", "#install", body="<h2 id=install>Install</h2>")
    site.page("/v1", "#install", head='<link rel="canonical" href="/latest">')
    assert audit().pairs() == [("/v1", "/v1#install")]


def test_a_record_has_its_rows_once_whichever_list_it_is_opened_from(site, audit):
    pages = ["/item?id=1&list=page%3D2", "/item?id=1&list=sort%3Dname", "/item?id=2&list=page%3D2"]
    pages += ["/shop", "/shop?tab=home"]
    site.page("/", *pages)
    for page in pages:
        site[page] = Say(body=html("<p>Pear</p>" + anchors("/gone"), "Fruit"))
    assert audit().pairs() == [(pages[0], "/gone"), (pages[2], "/gone"), ("/shop", "/gone")]


def test_records_that_share_a_title_are_all_read(site, audit):
    paths = [f"/show?table=moths&id={number}" for number in range(700)]
    for number, path in enumerate(paths):
        site[path] = Say(body=html(f"<p>Specimen {number}</p>" + anchors("/gone") * (number == 699), "Catalogue"))
    site.page("/", *paths)
    run = audit()
    assert run.pairs() == [(paths[-1], "/gone")]
    assert "--exclude" not in run.out


def name(number):
    return "".join("aeioubcdfg"[int(digit)] for digit in str(number))


def test_an_archive_is_read_back_to_its_first_month(site, audit):
    months = [f"/minutes/{year}/{month}" for year in range(1946, 2027) for month in range(1, 13)]
    for number, (earlier, path) in enumerate(zip(["/gone", *months], months, strict=False)):
        site[path] = Say(body=html(f"<p>Present: {name(number // 50)}</p>" + anchors(earlier), "Minutes"))
    site.page("/", months[-1])
    assert audit().pairs() == [(months[0], "/gone")]


@pytest.mark.parametrize("image", ["/file/photo?id={}", "/resize?src=%2Fimg%2F{}.jpg", "/{}.jpg?v=1712345678"])
def test_a_gallery_is_read_to_its_end(site, audit, image):
    photos = [f"/photo?id={number}" for number in range(100)]
    for number, following in enumerate([*photos[1:], "/"]):
        site[photos[number]] = Say(body=f'<img src="{image.format(number)}">' + anchors(following))
        site.file(image.format(number))
    site[image.format(99)] = Say(404)
    site.page("/", photos[0])
    assert set(audit(show="broken,warning").found()) == {image.format(99)}


def test_a_copy_of_the_docs_under_another_version_is_read(site, audit):
    site.page("/", "/v1/0", "/v2/0")
    for version in ("v1", "v2"):
        for number in range(40):
            site[f"/{version}/{number}"] = Say(body=html(f"<p>Step {number}</p>" + anchors(str(number + 1))))
    assert set(audit().found()) == {"/v1/40", "/v2/40"}


def test_a_dead_link_among_many_identical_pages_is_found(site, audit):
    paths = [f"/view?id={number}" for number in range(100)]
    for path in paths[:-1]:
        site[path] = Say(body=html("<p>Loaded in a frame.</p>"))
    site.page("/", *paths)
    assert audit().pairs() == [("/", paths[-1])]


def test_a_long_list_is_read_to_its_end_whatever_its_sort_orders(site, audit):
    def listing(seen):
        order, page = re.findall(r"=(\w+)", seen.path)
        numbers = sorted(range(120), key=lambda number: hash((order, number)))[3 * int(page) :][:3]
        rows = "".join(f'<a href="/order?no={number}&amp;sort={order}">{number}</a>' for number in numbers)
        pagers = [f"?sort={name}&amp;page=0" for name in "abcd"] + [f"?sort={order}&amp;page={int(page) + 1}"]
        return Say(body=html(rows + anchors(*pagers) if numbers else "No results", "Orders"))

    site.otherwise = lambda seen: listing(seen) if seen.path.startswith("/list") else Say(404)
    site.page("/", "/list?sort=a&page=0")
    assert {re.search(r"no=(\d+)", target)[1] for target in audit().found()} == set(map(str, range(120)))


def test_older_posts_behind_a_pager_that_says_noindex_are_read(site, audit):
    site.page("/", "/page/2/")
    site.page("/page/2/", "/old-post", head=NOINDEX)
    site.page("/old-post", "/gone")
    assert audit().pairs() == [("/old-post", "/gone")]
