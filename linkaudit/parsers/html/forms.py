"""A page's forms, and the request that a browser makes from one, by the HTML Standard's form submission algorithm."""

import re
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import quote_plus

import turbohtml
from turbohtml import Element
from w3lib.encoding import resolve_encoding

from linkaudit.core import urls
from linkaudit.parsers.html.page import base_of, output_codec, parse

_SUBMITS = "input:is([type=submit i], [type=image i]), button:not([type=button i], [type=reset i])"
_LINE_BREAK = re.compile(r"\r\n?|\n")
_END_TAG = re.compile(r"</form[\s>]", re.I)


@dataclass
class Form:
    element: Element
    page_url: str
    base: str
    page_encoding: str
    controls: list[Element] = field(default_factory=list)

    def names(self, selector: str = "*") -> list[str]:
        """One for each control that matches. It may be empty."""
        return [control.attr("name") or "" for control in self.controls if control.matches(selector)]

    def submit(self, values: Mapping[str, str]) -> tuple[str | None, str, bytes]:
        """The URL, Content-Type and body. The URL is None unless the form is sent by POST to a web address.

        As if Enter was pressed, or the button that `values` names. Scripts often enable that as the user types.
        """
        buttons = [control for control in self.controls if control.matches(_SUBMITS)]
        named = (one for one in buttons if values.get(one.attr("name") or "") == (one.attr("value") or ""))
        button = next(named, buttons[0] if buttons else None)

        def setting(name: str) -> str:
            default = self.element.attr(name)
            return (default if button is None else button.attr(f"form{name}", default)) or ""

        action = setting("action").strip()
        url = urls.resolve(action, self.base, output_codec(self.page_encoding)) if action else self.page_url
        is_post = setting("method").lower() == "post"
        charset = _charset(self.element.attr("accept-charset") or "") or self.page_encoding
        entries, unsent = [], dict(values)
        for control in self.controls:
            if (name := control.attr("name") or "") not in values:
                entries += _entries_of(control, control == button, charset)
            elif name in unsent:
                entries.append((name, unsent.pop(name)))
        target = urls.without_fragment(url) if is_post and url and url.startswith(urls.WEB) else None
        return target, *_encoded(entries, setting("enctype").lower(), output_codec(charset))


def forms_in(body: bytes, url: str, charset: str | None, is_xhtml: bool) -> list[Form]:
    tree = parse(body, charset, is_xhtml).remove("template")
    encoding = tree.encoding or _charset(charset or "") or "UTF-8"
    base = base_of(tree, url) or url
    forms = {element: Form(element, url, base, encoding) for element in tree.select("form")}
    by_id = {element.attr("id"): element for element in reversed(tree.select("[id]"))}
    lines = enumerate(_LINE_BREAK.split(body.decode(resolve_encoding(encoding) or "utf-8", "replace")), 1)
    end_tags = [(number, tag.start()) for number, line in lines for tag in _END_TAG.finditer(f"{line}\n")]

    def left_open_at(control: Element) -> Element | None:
        """A table or a stray </div> ends the form's element. It still owns the controls up to its own end tag."""
        here = control.position or (0, 0)
        last_end = max((end for end in end_tags if end < here), default=(0, 0))
        return next((form for form in forms if last_end <= (form.position or here) < here), None)

    for control in tree.select("input, button, select, textarea"):
        form_id = control.attr("form")
        owner = (control.closest("form") or left_open_at(control)) if form_id is None else by_id.get(form_id)
        if owner in forms:
            forms[owner].controls.append(control)
    return list(forms.values())


def _charset(labels: str) -> str | None:
    """The name of the first encoding that browsers know."""
    for label in labels.replace(",", " ").split():
        with suppress(LookupError):
            return turbohtml.parse(b"", encoding=label).encoding
    return None


def _entries_of(control: Element, is_pressed: bool, charset: str) -> list[tuple[str, str | None]]:
    """The value of a file input is None."""
    name = control.attr("name") or ""
    if is_pressed and control.matches("input[type=image i]"):
        return [(f"{name}.{axis}" if name else axis, "0") for axis in "xy"]
    if name and is_pressed:
        return [(name, control.attr("value", "Submit" if control.tag == "input" else ""))]
    if not name or control.matches(":disabled"):
        return []
    if control.matches("input[type=file i]"):
        return [(name, None)]
    if control.matches("input[type=hidden i][name=_charset_ i]"):
        return [(name, charset)]
    alone = turbohtml.parse(f"<form>{control.html}").select("form")[0]  # form_data knows only a form's descendants
    for option in alone.select("option:not([value])"):
        option.set_text(" ".join(option.text.split()))
    return list(alone.form_data())


def _encoded(entries: list[tuple[str, str | None]], enctype: str, codec: str) -> tuple[str, bytes]:
    """The Content-Type and the body."""

    def raw(text: str | None) -> bytes:
        return _LINE_BREAK.sub("\r\n", text or "").encode(codec, "xmlcharrefreplace")

    if enctype == "text/plain":
        return enctype, b"".join(b"%b=%b\r\n" % (raw(name), raw(value)) for name, value in entries)
    if enctype == "multipart/form-data":
        boundary, body = f"----{secrets.token_hex(16)}".encode(), b""
        for name, value in entries:
            quoted = raw(name).replace(b"\r\n", b"%0D%0A").replace(b'"', b"%22")
            file = b'; filename=""\r\nContent-Type: application/octet-stream' if value is None else b""
            body += b'--%b\r\nContent-Disposition: form-data; name="%b"%b\r\n\r\n' % (boundary, quoted, file)
            body += raw(value) + b"\r\n"
        return f"{enctype}; boundary={boundary.decode()}", b"%b--%b--\r\n" % (body, boundary)
    pairs = (f"{quote_plus(raw(name), '*')}={quote_plus(raw(value), '*')}" for name, value in entries)
    return "application/x-www-form-urlencoded", "&".join(pairs).replace("~", "%7E").encode()
