"""With a login, an action that shows no sign is sent once, tools are left out, and content is still read."""

import re

import pytest
from support.web import Say, anchors, html, moved

LOGIN = "Cookie: who=ann"
NAMES = ["lamp", "desk", "sofa", "rug", "vase", "bed"]
FORM = '<form method="post"><input name="u"><input type="password" name="p"></form>'


def with_login(site, pattern):
    return [seen.path for seen in site.seen if "cookie" in seen.headers and re.search(pattern, seen.path)]


def for_members(page, otherwise=None):
    return lambda seen: page if "cookie" in seen.headers else otherwise or Say(403)


def message_on_another_page(site):
    """The session holds the message until a page has shown it."""
    pending = []
    site["/status"] = lambda seen: Say(
        body=html(f"Status {pending.pop() if pending and 'cookie' in seen.headers else ''}")
    )
    return lambda _: (pending.append("<div class=flash>Versandt</div>"), moved("/status", 303))[1]


RESPONSES = {
    "back": lambda _: moved("/list", 302),
    "back with a query": lambda _: moved("/list?ok=1", 303),
    "to the referrer": lambda _: moved("/", 302),
    "to another list": lambda _: moved("/about#list", 302),
    "moved back": lambda _: moved("/list"),
    "cookie": lambda _: moved("/elsewhere", 302, Set_Cookie="m=1"),
    "session": message_on_another_page,
    "refresh": lambda _: Say(body=html("Danke.", head='<meta http-equiv=refresh content="2;url=/list">')),
    "message": lambda _: Say(body=html("<p role=alert>Versandt</p><p>Bestellungen</p>")),
    "json": lambda _: Say(body='{"ok": true}', type="application/json"),
    "no content": lambda _: Say(204),
    "script": lambda _: Say(body="<script>alert('Versandt'); history.back()</script>"),
}


@pytest.mark.parametrize(
    ("address", "response"),
    [
        *(("/orders/{number}/xq", response) for response in RESPONSES),
        *(
            (address, "back")
            for address in ("/q.php?n={number}", "/orders/{name}/xq", "/xq/{name}", "/q?w={name}", "/?p={number}")
        ),
    ],
)
def test_an_action_with_no_sign_is_sent_once(site, audit, address, response):
    hrefs = [address.format(number=number, name=name) for number, name in enumerate(NAMES)]
    site.page("/", "/list", "/about")
    site.page("/list", "/gone", body="".join(f'<a href="{href}">★</a>' for href in hrefs))
    site.pages("/elsewhere", "/about", "/list?ok=1")
    site.routes.update(dict.fromkeys(hrefs, RESPONSES[response](site)))
    run = audit(header=LOGIN, show="all")
    (sent,) = [path for path in site.paths() if path in hrefs]
    assert re.search(rf"may have changed.*\s+{re.escape(site.url(sent))}", run.text)
    assert {run.found()[href] for href in hrefs if href != sent} == {("skipped", "unsafe")}
    assert run.found()["/gone"] == ("broken", "http_status")


@pytest.mark.parametrize(
    "respond",
    [
        lambda number: moved(f"/?view=list#row{number}", 302),
        lambda number: moved(f"/?view=list&ok=1&n={number}", 302),
        lambda number: moved("/?view=list", 302) if number else Say(body=html("<h1>Auftrag</h1>Schon versandt.")),
    ],
    ids=["to its row", "with two more parameters", "after one that did nothing"],
)
def test_a_button_is_judged_apart_from_the_titles_of_its_script(site, audit, respond):
    rows = (f'<a href="/q?v=1&n={n}">{name}</a><a href="/q?v=2&n={n}">Los</a>' for n, name in enumerate(NAMES))
    site.page("/", "/?view=list")
    site.page("/?view=list", body="".join(rows))
    for number, name in enumerate(NAMES):
        site.page(f"/q?v=1&n={number}", f"/{name}")
        site[f"/q?v=2&n={number}"] = respond(number)
    for _ in range(2):
        run = audit(header=LOGIN, db="a.db")
        assert {f"/{name}" for name in NAMES} <= set(run.found())
    assert len(set(with_login(site, "v=2&"))) <= 2


def test_a_refresh_for_visitors_without_scripts_is_no_action(site, audit):
    head = '<noscript><meta http-equiv=refresh content="0;url=/about"></noscript>'
    site.page("/", "/about", "/comment/1")
    site.page("/about")
    site.page("/comment/1", "/gone", head=head)
    run = audit(header=LOGIN)
    assert (set(run.found()), "may have changed" in run.text) == ({"/gone"}, False)


def test_a_button_that_goes_back_through_an_unlinked_address_ends_no_audit(site, audit):
    site.page("/", "/gone", body="".join(f'<a href="/q?n={number}">★</a>' for number in range(3)))
    site.routes.update({f"/q?n={number}": moved("/q?n=9", 302) for number in range(3)})
    site["/q?n=9"] = moved("/", 302)
    run = audit(header=LOGIN)
    assert (run.status, "/gone" in run.found()) == (1, True)


def test_a_button_that_fails_is_not_retried(site, audit):
    site.page("/", body="".join(f'<a href="/q?n={number}">★</a>' for number in range(3)))
    site.routes.update({f"/q?n={number}": Say(500) for number in range(3)})
    assert len(audit(header=LOGIN).rows) == len(with_login(site, "n=")) == 3


def test_links_that_all_lead_to_one_page_are_sent_twice(site, audit):
    hrefs = [f"/q.php?n={number}" for number in range(9)]
    site.routes.update(dict.fromkeys(hrefs, moved("/thanks", 302)))
    site.page("/", *hrefs)
    site.page("/thanks")
    assert ("These requests" in audit(header=LOGIN).out, len(with_login(site, r"n=\d$"))) == (True, 2)


@pytest.mark.parametrize("response", [moved("/", 302), Say(body=html(f"<p class=flash>Saved</p>{anchors('/gone')}"))])
def test_a_nightly_audit_does_not_act_again(site, audit, response):
    hrefs = [f"/q.php?n={number}" for number in range(5)]
    site.routes.update(dict.fromkeys(hrefs, response))
    for night in range(3):
        site.page("/", *hrefs[night:])
        assert ("may have changed" in audit(header=LOGIN, db="a.db").text) == (night == 0)
    assert len(with_login(site, r"n=\d$")) == 1


def test_records_are_read_after_deleted_ones_and_through_redirects(site, audit):
    links = [f'<a href="/node/{number}">{name}</a><a href="/go?to={number}">→</a>' for number, name in enumerate(NAMES)]
    site.page("/", "/home", body="".join(links))
    site["/node/0"] = site["/node/1"] = site["/home"] = moved("/", 302)
    for number in range(6):
        site[f"/go?to={number}"] = moved(f"/post/{number}", 302)
        site.page(f"/post/{number}", f"/gone-{NAMES[number]}", body="<p class=notice>Archived</p>")
        site.routes.setdefault(f"/node/{number}", Say(body=html(anchors(f"/lost-{NAMES[number]}"))))
    run = audit(header=LOGIN)
    assert (len(run.rows), "may have changed" in run.text) == (10, False)


def test_banners_short_links_switches_and_links_for_visitors_are_no_actions(site, audit):
    hrefs = [href.format(number) for href in ("/n/{}", "/?p={}") for number in (2, 3)]
    site.page("/", *hrefs, "/lamp", "/desk", "/member?debug=1", "/post/1/edit")
    site.page("/post/1/edit", "/?to=register&back=%2Fa", "/?to=register&back=%2Fb")
    site.pages("/lamp", "/desk")
    for number, name in ((2, "lamp"), (3, "desk")):
        site.page(f"/n/{number}", f"/gone-{name}", body=f"<p class=success>Solved</p><p>{f'The {name} is new. ' * 20}")
        site[f"/?p={number}"] = moved(f"/{name}", 302)
    site["/member?debug=1"] = site["/?to=register&back=%2Fa"] = site["/?to=register&back=%2Fb"] = moved("/", 302)
    run = audit(header=LOGIN)
    assert (set(run.found()), "may have changed" in run.text) == ({"/gone-lamp", "/gone-desk"}, False)


def test_titles_that_all_lead_home_are_stopped_too(site, audit):
    site.page("/", body="".join(f'<a href="/q?n={number}">{name}</a>' for number, name in enumerate(NAMES)))
    site.routes.update({f"/q?n={number}": moved("/", 302) for number in range(6)})
    assert ("These requests" in audit(header=LOGIN).out, len(with_login(site, r"n=\d$"))) == (True, 5)


def test_sort_orders_and_search_options_go_without_the_login(site, audit):
    views = ["/list?sort=name", "/list?sort=date&dir=asc", "/tags?search_method=name&crit=a"]
    site.page("/", "/list")
    site.page("/list", *views, "/list?sort=name&page=2", "/item?id=3&sort=name")
    audit(header=LOGIN)
    assert set(views) <= set(site.paths())
    assert set(with_login(site, "sort|search")) == {"/list?sort=name&page=2", "/item?id=3&sort=name"}


@pytest.mark.parametrize("ending", ["json", "js", "csv", "zip"])
def test_a_file_ending_makes_no_action_safe(site, audit, ending):
    site.page("/", f"/posts/2/delete.{ending}", f"/export.{ending}?_wpnonce=1a2b", body='<img src="/i/2/delete.png">')
    assert set(audit(header=LOGIN).found()) >= {"/i/2/delete.png"}
    assert with_login(site, rf"\.{ending}") == []


@pytest.mark.parametrize(
    "links",
    [
        '<a href="/n/1">Prices</a><a href="{}">Draft</a><a href="/n/3">Visit us</a>'.format("/n/2"),
        '<a href="/?c=task&id=1">Prices</a><a href="/?c=task&id=2">Copy</a><a href="/?c=task&id=3">Delete</a>',
        '<h2><a href="/n/2">Copy</a></h2>',
        '<p>See the <a href="/draft">draft</a>.',
        '<a href="/news/sale">Sale</a><a href="/news/copy">Copy</a><a href="/news/fair">Fair</a>',
        '<a href="/draft">Draft</a><a href="/draft/notes">Notes</a>',
    ],
)
def test_a_page_whose_title_is_a_verb_is_read(site, audit, links):
    paths = re.findall(r'href="(.*?)"', links)
    site.page("/", body=links)
    for number, path in enumerate(paths):
        site[path] = for_members(Say(body=html(anchors(f"/gone{number}"), path)))
    assert len(audit(header=LOGIN).rows) == len(paths)


def test_a_button_is_no_title(site, audit):
    rows = "".join(f'<a href="/{name}">{name}</a><a href="/{name}/copy">Copy</a>' for name in NAMES)
    site.page("/", "/lamp", body=rows + '<a href="/t/1/y">Like</a><a href="/t/2/y">Liked</a><a href="/t/3/z">Copy</a>')
    site.page("/lamp", "/lamp/a", "/lamp/b", body='<a href="/lamp/hide">Hide</a>')
    audit(header=LOGIN)
    assert with_login(site, "/copy|/hide|/t/[13]/") == []


def public_page(*for_a_member):
    def respond(seen):
        more = "".join(for_a_member) if "cookie" in seen.headers else '<a href="/konto">Konto</a>'
        return Say(body=html(f"{more}<nav id=menu>{anchors('/about')}</nav><h1>Club</h1><p>We grow pears.</p>"))

    return respond


def test_a_toolbar_that_only_a_member_gets_is_left_out_and_a_members_menu_is_read(site, audit):
    def toolbar(page):
        tools = (f"{page}/x?k=9f8e7d6c5b4a3928", f"{page}/y?k=9f8e7d6c5b4a3928", f"{page}/z", "/panel", "/shared")
        return f"<div id=bar role=toolbar>{anchors(*tools)}</div>"

    menu = f"<nav class=members>{anchors('/minutes', '/shared', '/users/12/edit', '/admin/', '/logout')}</nav>"
    site["/"], site["/about"] = public_page(toolbar(""), menu), public_page(toolbar("/about"))
    site["/minutes"], site["/shared"] = (for_members(Say(body=anchors(href))) for href in ("/gone", "/lost"))
    site["/users/12/edit"] = Say(403)
    run = audit(header=LOGIN, show="all")
    assert {target for target, verdict in run.found("verdict").items() if verdict == "broken"} == {"/gone", "/lost"}
    assert (run.found()["/about/z"], with_login(site, "/panel|/z")) == (("skipped", "not_content"), [])
    assert re.search(r"Unchecked .*/panel \(not content\)", run.out)
    assert "/panel" in audit(header=LOGIN, read="/panel").found()


@pytest.mark.parametrize("page", ["/login", "/konto/zugang", "/index.php?route=account/login"])
@pytest.mark.parametrize("has_login", [True, False])
def test_the_login_page_is_left_alone(site, audit, page, has_login):
    editors = [f"/post/{number}/edit" for number in range(30)]
    back = page + ("&" if "?" in page else "?") + "weiter="
    site.page("/", "/wishlist", *editors)
    site["/wishlist"] = moved(page if has_login else f"{back}/wishlist", 302)
    site.routes.update({path: moved(back + path, 302) for path in editors})
    site.otherwise = lambda seen: Say(body=html(FORM, "Zugang")) if seen.path.startswith(page) else Say(404)
    found = audit(show="all", **{"header": LOGIN} if has_login else {}).found()
    visits = [seen for seen in site.seen if seen.path.startswith(page)]
    assert ["cookie" in seen.headers for seen in visits] == [False]
    assert found["/wishlist"] == ("unverified", "login")
    assert {found[path] for path in editors} == {("skipped", "unsafe") if has_login else ("unverified", "login")}


def test_an_article_that_is_named_like_the_login_page_is_read(site, audit):
    site.page("/", "/docs/login", "/blog/sign-in", "/account/login")
    site["/docs/login"] = for_members(Say(body=anchors("/gone")))
    site["/blog/sign-in"] = for_members(Say(body=anchors("/lost")), moved("/account/login?next=/blog/sign-in", 302))
    site["/account/login"] = Say(body=html(FORM))
    assert (set(audit(header=LOGIN).found()), with_login(site, "/account")) == ({"/gone", "/lost"}, [])


@pytest.mark.parametrize(
    "denial",
    [
        moved("/", 302),
        moved("/zugang", 303),
        Say(body=html("", "Access denied")),
        Say(body=html("", head='<meta http-equiv=refresh content="0;url=/zugang">')),
        Say(body=html(f"<p>{'Nur intern. ' * 70}</p>{anchors('/')}{FORM}")),
    ],
)
def test_a_link_that_a_visitor_is_denied_is_not_ok(site, audit, denial):
    site.page("/", "/post/1/edit")
    site.pages("/zugang")
    site["/post/1/edit"] = denial
    assert audit(header=LOGIN, show="all").found()["/post/1/edit"] == ("skipped", "unsafe")
