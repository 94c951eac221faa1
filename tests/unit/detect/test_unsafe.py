import pytest

from linkaudit.core.flags import LinkKind, Markup, Need
from linkaudit.detect.actions import Risk, label_flags, risk_of, risk_rules, without_tokens
from linkaudit.parsers.html.page import read_page

HOST = "https://example.org"
TOKEN = "9f8e7d6c5b4a39281706f5e4d3c2b1a0"


def risk(path, need=LinkKind.PAGE, has_login=True, **more):
    return risk_of(HOST + path, need, has_login=has_login, **more)


@pytest.mark.parametrize(
    "path",
    f"""/logout /accounts/logout/ /user/sign_out /Logout.aspx /posts/12/delete /blog/7/delete /delete.php?id=3
    /cart/add?id=1 /?add-to-cart=12 /post/?replytocom=5 /wp-login.php?action=logout /session/{TOKEN}/revoke
    /index.php?option=com_users&task=user.logout /wp-admin/post-new.php /wp-admin/ /unsubscribe/abc
    /index.php?route=account/logout /wiki/Special:UserLogout /?mylogout= /logout;jsessionid=AB12 /support/logout
    /j_spring_security_logout /blog/delete?id=3 /news/delete.php /cart?add=1 /comments/3/approve
    /index.php?route=checkout/cart/add&id=3 /admin/delete-page/3 /delete_image.php?id=4 /?action=del&id=3 /edit?del=3
    /cart.php?a=add&pid=1 /orders/12/cancel /auth/logout_all /abmelden /admin/del.php?id=3 /users/deleteUser?userId=4
    /index.php?title=Home&action=rollback&token={TOKEN} /doku.php?id=start&do=revert&rev=1&sectok=1a
    /ucp.php?mode=logout&sid=1 /x?_wpnonce=1a /x?csrfToken=a /t/5?do=frobnicate&token={TOKEN}""".split(),
)
@pytest.mark.parametrize("has_login", [True, False])
def test_never_requested(path, has_login):
    assert risk(path, has_login=has_login) == Risk.UNSAFE


@pytest.mark.parametrize(
    "path", ["/admin/", "/blog_admin.php", "/administrator/index.php", f"/x?token={TOKEN}", f"/x?{TOKEN}=1"]
)
def test_not_requested_by_an_audit_with_a_login(path):
    assert (risk(path), risk(path, has_login=False)) == (Risk.UNSAFE, Risk.SAFE)


@pytest.mark.parametrize(
    "path",
    f"""/items/lamp/remove /checkout/ /articles/my-first/delete /posts/4/pin /posts/4/edit /?action=edit /?op=frobnicate
    /questions/12/delete-branches /shop/admin/users /download?id=3&token={TOKEN} /get/3?expires=1&signature=ab
    /docs/auth/logout /actions/checkout /wiki/Page/destroy /article/delete/my-slug /posts/3/archive /like/3
    /x.php?app[adminAction]=runcleanup""".split(),
)
def test_requested_without_the_login(path):
    assert risk(path) == Risk.DOUBTFUL


@pytest.mark.parametrize(
    "path",
    f"""/blog/how-to-delete-a-branch /logout-considered-harmful /docs/commands/delete /wiki/Checkout /wiki/Delete
    /sql-delete.html /lang/delete.html /2024/05/delete/ /icons/delete.png /search?q=logout /cart/ /cli/remove
    /?action=deleted_items_help /wp-admin/css/forms.css /docs/delete?highlight=x /archive/2020
    /index.php?title=Delete /index.php?action=view&id=3 /ref/contrib/admin/ /files/a.pdf?token={TOKEN} /post/12
    /list?pageToken={TOKEN} /posts/12/ /users/7/comments /2024/05/12/ /de/ /products/{TOKEN} /?p=7""".split(),
)
def test_requested_with_the_login(path):
    assert risk(path) == Risk.SAFE


def test_an_audit_that_starts_in_an_admin_area_reads_it():
    assert risk("/admin/users/", start_admin_area="/admin") == Risk.SAFE
    assert risk("/admin/users/3/delete/", start_admin_area="/admin") == Risk.UNSAFE


def test_what_every_browser_loads_is_safe():
    assert risk(f"/admin/chart?token={TOKEN}", LinkKind.ASSET) == Risk.SAFE


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ('<a href="/posts/4" data-method="delete">', Risk.UNSAFE),
        ('<a href="/posts/4" data-turbo-method="get">', Risk.SAFE),
        ('<a href="/posts/4/x" data-confirm="Sure?">', Risk.UNSAFE),
        ('<a href="/posts/4/x" onclick="return window.confirm(1)">', Risk.UNSAFE),
        ('<a href="/posts/4/x" onclick="track()">', Risk.SAFE),
        ('<a href="/doku.php?id=a&do=edit" rel="nofollow">', Risk.UNSAFE),
        ('<a href="/list?x=1" rel="noopener NOFOLLOW">', Risk.DOUBTFUL),
        ('<a href="/list" rel="nofollow">', Risk.SAFE),
    ],
)
def test_markup(markup, expected):
    ((href, need, *_),) = read_page(markup.encode(), HOST + "/").links
    assert risk(href, need) == expected


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        *(
            (text, Markup.SIGN_OUT_LABEL)
            for text in ("Sign out", "⏻ LOGOUT", "Log out (ann)", "Se déconnecter", "Выйти")
        ),
        *((text, Markup.SIGN_OUT_LABEL) for text in ("ログアウト", "Cerrar sesión", "[Abmelden]")),
        ("Approve", Markup.ACTION_LABEL),
        ("How to sign out", 0),
        ("The remove command", 0),
    ],
)
def test_link_text(text, flags):
    assert label_flags(text) == flags


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("?action=watch&token=ab%2B%5C&x=1#top", "?action=watch&token=~redacted~&x=1#top"),
        (f"/unsubscribe/{TOKEN}", "/unsubscribe/~redacted~"),
        (f"//{TOKEN}.test/?{TOKEN}=1", f"//{TOKEN}.test/?~redacted~=1"),
        ("/posts/12/delete", "/posts/12/delete"),
    ],
)
def test_tokens_are_redacted(href, expected):
    assert without_tokens(href) == expected


RULES = [
    ("start URL", "/logout", Need.START_URL, Risk.SAFE),
    ("only sent by a script", "/posts/4", Markup.LINKED | Markup.NOT_GET, Risk.UNSAFE),
    ("redacted token", "/chart?x=~redacted~", LinkKind.ASSET, Risk.UNSAFE),
    ("known action", "/basket/empty", LinkKind.PAGE, Risk.UNSAFE),
    ("strong verb", "/posts/12/delete", LinkKind.ASSET, Risk.UNSAFE),
    ("confirmation", "/posts/4/x", LinkKind.PAGE | Markup.CONFIRM, Risk.UNSAFE),
    ("sign-out label", "/bye", LinkKind.PAGE | Markup.SIGN_OUT_LABEL, Risk.UNSAFE),
    ("CSRF token", "/a.png?csrf=1", LinkKind.ASSET, Risk.UNSAFE),
    ("loaded by the page", "/admin/chart?token=1", LinkKind.ASSET, Risk.SAFE),
    ("other token", f"/x?token={TOKEN}", LinkKind.PAGE, Risk.UNSAFE),
    ("top-level admin area", "/admin/", LinkKind.PAGE, Risk.UNSAFE),
    ("other admin area", "/shop/admin/users", LinkKind.PAGE, Risk.DOUBTFUL),
    ("weak verb or markup", "/posts/4/edit", LinkKind.PAGE, Risk.DOUBTFUL),
    ("signed download", "/get/3?expires=1&signature=ab", LinkKind.PAGE, Risk.DOUBTFUL),
    ("known switch", "/lang/de", LinkKind.PAGE, Risk.DOUBTFUL),
]


@pytest.mark.parametrize(("name", "path", "need", "expected"), RULES)
def test_each_rule_decides_its_case(name, path, need, expected):
    deciding = next(name for name, _, applies in risk_rules(HOST + path, need, True, None) if applies)
    assert (deciding, risk(path, need)) == (name, expected)


def test_each_rule_has_a_case():
    assert [name for name, *_ in risk_rules(f"{HOST}/", LinkKind.PAGE, True, None)] == [name for name, *_ in RULES]
