"""Dead links that only an application's markup shows, and the rules in its data file."""

from support.web import Say, anchors

MEDIAWIKI = '<meta name="generator" content="MediaWiki 1.39">'


def red_link(title):
    return f'<a class="new" href="/index.php?title={title}&amp;action=edit&amp;redlink=1">{title}</a>'


def test_a_link_to_a_missing_wiki_page_is_broken_in_content_and_not_in_a_tab(site, audit):
    tab = f'<li id="ca-talk">{red_link("Talk:Home")}</li><nav>{red_link("User:Ann")}</nav>'
    site.page("/", head=MEDIAWIKI, body=f'{tab}<p>{red_link("Gone")} <a class="wikilink2" href="/doku">x</a>')
    site.page("/doku")
    missing = ("broken", "missing_page")
    assert audit().found() == {"/index.php?title=Gone&action=edit&redlink=1": missing, "/doku": missing}
    assert not any("redlink" in path for path in site.paths())


def test_a_link_that_lost_its_href_is_a_warning(site, audit):
    on_purpose = (
        '<p><a id="top">Top</a> <a class="button">Open</a> <a> </a> <code><a>type</a></code></p>'
        '<nav><p><a>Here</a></nav><ul><li class="active"><a>Current</a></li><li><a>2</a></li></ul>'
    )
    site.page("/", "/fine", "#", body="<p>See\n<a>our prices</a>.</p>")
    site.page("/fine", body=on_purpose)
    run = audit(show="broken,warning")
    assert run.found("reason", "link_text", "line", "count") == {"/": ("missing_href", "our prices", 6, 1)}
    assert run.status == 0


def test_the_tools_of_an_application_are_skipped_only_on_its_own_sites(site, audit):
    site.page("/", "/index.php?title=Home&oldid=3")
    site.page("/index.php?title=Home&oldid=3", "/gone")
    assert set(audit().found()) == {"/gone"}
    site.page("/", "/index.php?title=Home&oldid=3", head=MEDIAWIKI)
    assert audit(show="all").found()["/index.php?title=Home&oldid=3"] == ("skipped", "not_content")


def test_an_application_is_recognized_by_a_header_and_may_say_noindex_on_content(site, audit):
    site["/"] = Say(body=anchors("/?id=new", "/?id=new&rev=1"), headers={"Set-Cookie": "DokuWiki=1"})
    site.page("/?id=new", "/gone", head='<meta name="robots" content="noindex,nofollow">')
    assert (set(audit().found()), "/?id=new&rev=1" in site.paths()) == ({"/gone"}, False)


def test_a_forge_adds_a_prefix_to_anchors_and_a_script_makes_up_for_it(site, audit):
    site.page("/", "#setup", "#other", body='<h2 id="user-content-setup">Setup</h2><script>go()</script>')
    assert set(audit().found()) == {"/#other"}


def test_the_records_of_a_django_admin_list_are_read_with_the_login(site, audit):
    actions = ("1/change/status/", "1/lock/?next=/admin/shop/item/1/change/", "1/change/?action=ship", "1/lock/change/")
    records = anchors(*(f"/admin/shop/item/{path}" for path in ("1/change/", *actions)))
    site.page("/admin/", "/admin/tasks/2/change/", body=f'<table id="result_list"><tr><td>{records}</table>')
    site.page("/admin/shop/item/1/change/", "/gone")
    site.pages("/admin/tasks/2/change/", *(f"/admin/shop/item/{path}" for path in actions))
    assert set(audit(site.url("/admin/"), header="Cookie: id=1").found()) == {"/gone"}
    changes = {seen.path for seen in site.seen if "cookie" in seen.headers and "change" in seen.path}
    assert changes == {"/admin/shop/item/1/change/"}


def test_a_readme_that_a_forge_shows_on_three_pages_has_its_rows_once(site, audit):
    pages = ["/ann/tool", "/ann/tool/src/branch/main", "/ann/tool/src/branch/main/README.md", "/ann/tool/src/branch/v1"]
    site["/"] = Say(body=anchors(*pages), headers={"Set-Cookie": "i_like_gitea=1"})
    for page in pages:
        site.page(page, "/gone-in-v1" if "v1" in page else "/gone", "#nowhere")
    assert sorted({source for source, _ in audit().pairs()}) == ["/ann/tool", "/ann/tool/src/branch/v1"]


def test_a_link_that_a_script_sends_is_broken_only_if_it_is_missing(site, audit):
    site.page("/", "/plain", body="".join(f'<a data-remote="true" href="{href}">x</a>' for href in ("/quote", "/gone")))
    site["/quote"] = site["/plain"] = Say(406)
    assert audit().found("verdict") == {"/quote": "unverified", "/plain": "broken", "/gone": "broken"}


def test_an_application_is_recognized_behind_a_doctype_with_entities(site, audit):
    doctype, old = '<!DOCTYPE html [<!ENTITY nbsp "&#xA0;">]>', f"/?p=tool;a=blob;hb={'0a' * 20}"
    site["/"] = Say(body=f'{doctype}<html><head><meta name="generator" content="gitweb/2.39"/></head>{anchors(old)}')
    assert audit(show="skipped").found() == {old: ("skipped", "not_content")}


def test_links_that_only_a_script_or_a_visitor_without_scripts_follows(site, audit):
    menu = '<form method=post><a href="EUR">Euro</a><input type=hidden name=code value=""></form>'
    site.page("/", body=menu, head='<noscript><meta http-equiv=refresh content="0; URL=/no-js?to=/"></noscript>')
    site["/no-js?to=/"] = Say(403)
    assert audit(header="Cookie: who=ann").found("verdict") == {"/EUR": "unverified"}
