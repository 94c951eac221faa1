"""Redirect rules for a web server. URLs are escaped, so that none can inject configuration."""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from urllib.parse import quote, unquote_to_bytes

from linkaudit.core import urls
from linkaudit.core.models import Reason
from linkaudit.core.rows import Row
from linkaudit.core.urls.site import Site, bare_host

_FIXED_BY_A_RULE = (Reason.HTTP_STATUS, Reason.SOFT_404, Reason.REDIRECT_TO_HOME)
_LONGEST_PATH = 1000  # nginx reads a parameter into a 4 KiB buffer
_CONTROLS = re.compile(rb"[\x00-\x1f\x7f]")


def moves_in(rows: Iterable[Row], site: Site, in_use: Container[str] = ()) -> dict[str, str]:
    """Maps each missing path of the site to the working path that was suggested for it.

    A rule matches its path with any query, so a path that is `in_use` gets none.
    """
    moves: dict[bytes, tuple[str, set[str]]] = {}
    for row in rows:
        old, new = site.from_display(row.target_url), site.from_display(row.suggestion or "")
        if row.reason not in _FIXED_BY_A_RULE or not (_is_on_main_host(old, site) and _is_on_main_host(new, site)):
            continue
        # A missing anchor, or a host name written without a scheme, must be fixed in the link itself.
        if ("#" in new and "#" not in row.href) or urls.host_of(new) in row.href.split("/")[:1]:
            continue
        source, destination = urls.path_of(old), urls.path_of(urls.without_fragment(new))
        decoded = unquote_to_bytes(source)
        is_plain = not _CONTROLS.search(decoded) and b"//" not in decoded and "//" not in destination
        is_short = max(len(source), len(destination)) <= _LONGEST_PATH
        if is_plain and is_short and source not in in_use and decoded != unquote_to_bytes(destination):
            moves.setdefault(decoded, (source, set()))[1].add(destination)
    return dict(sorted((source, ends.pop()) for source, ends in moves.values() if len(ends) == 1))


def _is_on_main_host(url: str, site: Site) -> bool:
    return site.owns(url) and bare_host(site.local(url)) == site.host


def _encoded(path: str) -> str:
    """Percent-encode every character that is syntax in one of the three formats."""
    return quote(path, safe="/%@+,=!()")


def _nginx(old: str, new: str) -> str | None:
    try:
        decoded = unquote_to_bytes(old).decode()  # a location is matched after decoding, and expands no variable
    except UnicodeDecodeError:
        return None
    literal = decoded.replace("\\", "\\\\").replace('"', '\\"')
    return f'location = "{literal}" {{ return 301 "{_encoded(new)}$is_args$args"; }}'


def _apache(old: str, new: str) -> str:
    path = unquote_to_bytes(old)[1:]
    pattern = re.sub(rb"[^\w/-]", lambda byte: b"\\." if byte[0] == b"." else b"\\x%02x" % byte[0][0], path)
    literal = _encoded(new).replace("%", "\\%")
    return f"RewriteRule ^/?{pattern.decode()}$ {literal} [R=301,NE,L]"


def _netlify(old: str, new: str) -> str | None:
    # Netlify takes paths that differ in a trailing slash as the same, so such a rule would loop.
    return None if old.rstrip("/") == new.rstrip("/") else f"{_encoded(old)} {_encoded(new)} 301"


_APACHE_HEADING = "# Include this in the site's virtual host, or in the .htaccess at its root.\nRewriteEngine On"
FORMATS: dict[str, tuple[str, Callable[[str, str], str | None]]] = {
    "nginx": ("# Include this file in the site's server block.", _nginx),
    "apache": (_APACHE_HEADING, _apache),
    "netlify": ("# Add this to the site's _redirects file.", _netlify),
}


def rules(moves: dict[str, str], format_name: str) -> Iterator[str]:
    heading, rule = FORMATS[format_name]
    yield heading
    yield from filter(None, (rule(old, new) for old, new in moves.items()))
