"""The login form's request is the one that Chromium sends."""

import re

import pytest
from playwright.sync_api import sync_playwright
from support.programs import program
from support.web import Say

from linkaudit.parsers.html.forms import forms_in

VALUES = {"u": "ann", "p": 'pä €ж~*+&="'}
FIELDS = "<input name=u><input type=password name=p>"
CONTROLS = """<input type=hidden name='a"b' value='1\n2'><textarea name=t>\n\nx\ny</textarea><input type=file name=f>
<input type=checkbox name=off><input type=CHECKBOX name=on checked><input value=nameless><input name=empty>
<input type=radio name=r value=1><input type=radio name=r value=2 checked><input type=email name=e value=' a@b.c '>
<select name=s><option disabled>0<option> one  two </select><select name=none></select>
<select name=m multiple><option selected>1<option>2<option selected value=x>3</select>
<input name=d disabled><fieldset disabled><legend><input name=legend></legend><input name=in></fieldset>
<input type=reset name=reset><input type=button name=b><button type=button name=eye></button>
<input type=hidden name=_charset_><template><input name=inert></template>"""


def form(attributes="", more="<button>Go</button>"):
    return f"<form method=POST id=f {attributes}>{FIELDS}{more}</form>"


PAGES = [
    *(
        (form(f"enctype={enctype}", f"{CONTROLS}<button name=go value=1></button>"), charset)
        for enctype in ("unknown", "Multipart/Form-Data", "text/plain")
        for charset in ("utf-8", "iso-8859-1")
    ),
    (form("action='/in?ж=1'"), "windows-1251"),
    (form(), "shift_jis"),
    (form(), "utf-16"),
    (form(), None),
    ("<meta charset=koi8-r>" + form(), None),
    (form("accept-charset='hex, utf-8 koi8-r'"), "iso-8859-1"),
    (form("accept-charset=latin1"), "utf-8"),
    *(
        (page, "utf-8")
        for page in [
            *(f"<base href=/base/>{form(action)}" for action in ("", "action=''", "action=' '", "action=in#x")),
            form("action=' /log in?a b\n'"),
            form(more="<button name=first></button><input type=submit name=second value=2>"),
            form(more="<input type=submit name=go>"),
            form(more="<input type=image name=go>"),
            form(more="<input type=image>"),
            form("action=/no", "<button formaction='' formenctype=text/plain></button>"),
            f"<form action=/no>{FIELDS}<button formaction=/in formmethod=post></button></form>",
            "<input form=f name=before><button form=f name=out></button>" + form(more="<input form=g name=no>"),
            f"<form id=f method=post></form>{FIELDS.replace('<input', '<input form=f')}<button form=f></button>",
            f"<table><form method=post><tr><td>{FIELDS}<button></button></tr></form></table><input name=no>",
            f"<form></form><div><form method=post>é</div>\r\n{FIELDS}<button></button></form\n><input name=no>",
        ]
    ),
]


def comparable(content_type, body):
    boundary = re.search("boundary=(.+)", content_type)
    return [text.replace(boundary[1], "BOUNDARY") if boundary else text for text in (content_type, body)]


def test_each_form_gives_the_request_that_chromium_sends(site):
    ours, theirs = [], []
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium"), args=[only_loopback]) as browser,
    ):
        tab, url = browser.new_page(), site.url("/a/login?next=1")
        for markup, charset in PAGES:
            body = f"<!doctype html>{markup}".encode(charset or "ascii", "xmlcharrefreplace")
            site.otherwise = Say(body=body, type=f"text/html; charset={charset}" if charset else "text/html")
            tab.goto(url)
            tab.evaluate(
                "values => { for (const n in values) document.getElementsByName(n)[0].value = values[n] }", VALUES
            )
            with tab.expect_navigation():
                tab.press("[name=p]", "Enter")
            seen = next(seen for seen in reversed(site.seen) if seen.method == "POST")
            theirs.append((markup, charset, site.url(seen.path), *comparable(seen.headers["content-type"], seen.body)))
            target, content_type, sent = forms_in(body, url, charset, False)[-1].submit(VALUES)
            ours.append((markup, charset, target, *comparable(content_type, sent.decode(errors="surrogateescape"))))
    assert [(one, other) for one, other in zip(ours, theirs, strict=True) if one != other] == []


@pytest.mark.parametrize(
    ("markup", "values", "body"),
    [
        ("<button name=do value=join></button><button name=do value=in formaction=/in>", {"do": "in"}, "do=in"),
        (
            "<input type=hidden name=keep value=0><input type=checkbox name=keep><button formaction=/in>",
            {"keep": "1"},
            "keep=1",
        ),
        ("<button name=go disabled formaction=/in></button><button name=join></button>", {}, "go="),
    ],
)
def test_the_fields_choose_a_button_or_tick_a_box(markup, values, body):
    [found] = forms_in(f"<form method=post>{markup}".encode(), "http://a.test/", None, False)
    assert found.submit(values)[::2] == ("http://a.test/in", body.encode())
