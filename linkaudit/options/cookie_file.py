"""Reading the cookies.txt that browsers' extensions and curl write."""

import re
import time
from pathlib import Path
from typing import NamedTuple

from linkaudit.core import urls
from linkaudit.core.errors import UsageError, using
from linkaudit.core.text import text_of

# Editors and terminals may have turned its tabs into spaces.
_LINE = re.compile(r"(\S+)\s+(TRUE|FALSE)\s+(/.*?)\s+(TRUE|FALSE)(?:\t\t|\s+(-?[\d.]+)\s+)(\S+)\s*(.*)", re.I)


class FileCookie(NamedTuple):
    url: str  # of a response that could have set it
    set_cookie: str


def read_cookie_file(name: str, home: str) -> list[FileCookie]:
    """Only the site's own cookies are kept: a browser's export holds the logins of every site."""
    with using(name):
        text = text_of(Path(name).read_bytes())
    site, cookies, has_expired = urls.hostname_of(home).removeprefix("www."), [], False
    for number, line in enumerate((line.strip().removeprefix("#HttpOnly_") for line in text.splitlines()), 1):
        if not line or line.startswith("#"):
            continue
        domain = re.sub(r"^\.|:\d+$", "", line.split()[0].lower())  # wget adds the port
        is_near = domain.removeprefix("www.") == site or site.endswith(f".{domain}")
        fields = _LINE.fullmatch(line)
        if fields is None and (is_near or "\t" not in line):  # the line may hold a secret, so it is not shown
            raise UsageError(f"{name}:{number} is not a cookie in the Netscape format that curl -c writes")
        if fields is None or not is_near:
            continue
        for_subdomains, path, secure, expires, key, value = fields[2].upper() == "TRUE", *fields.groups()[2:]
        if domain.removeprefix("www.") != site and not for_subdomains:
            continue
        if 0 < float(expires or 0) < time.time():
            has_expired = True
            continue
        attributes = [f"Path={path}", *[f"Domain={domain}"] * (for_subdomains and "." in domain)]
        attributes += ["Secure"] * (secure.upper() == "TRUE")
        cookies.append(FileCookie(f"https://{domain}/", "; ".join([f"{key}={value}", *attributes])))
    if not cookies:
        problem = "only expired cookies" if has_expired else "no cookie"
        raise UsageError(f"{name} has {problem} for {site}; log in, and export the cookies again")
    return cookies
