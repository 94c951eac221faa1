"""Redirects that end at a login rather than at the page."""

import re
from urllib.parse import unquote

from linkaudit.core import urls
from linkaudit.core.models import FetchResult, PageFeatures
from linkaudit.core.urls.patterns import PARAMETERS, parameters, without_state
from linkaudit.parsers.phrases import announces, mentions

_LOGIN_HOST = re.compile(r"https?://(?:login|signin|sso|auth)\.[^/]*\.[^/]*\.?/", re.I)
_LOGIN_NAME = r"(?:wp-|service|user|account)?(?:log|sign)[-_]?(?:in|on)"
_LOGIN_PATH = re.compile(
    rf"/(?:{_LOGIN_NAME}|sso|authwall|authorize|authenticate|saml2?|sessions?/new|anmelden|connexion)(?:\.\w+)?(?:[/;]|$)",
    re.I,
)
_LOGIN_ROUTE = re.compile(rf"(?:^|[/:]){_LOGIN_NAME}(?:[/.|]|$)", re.I)
_SHORT_TEXT = 600
_BARE_FORM = 200


def is_login_address(url: str) -> bool:
    return _LOGIN_HOST.match(url) is not None or has_login_path(url)


def has_login_path(url: str) -> bool:
    """One script may serve all pages, with the path in its query."""
    if _LOGIN_PATH.search(urls.path_of(url)):
        return True
    pairs = parameters(without_state(url)) if "?" in url else ()
    routes = (pair.partition("=")[2] for name, pair in pairs if name not in PARAMETERS["searching"])
    return any(_LOGIN_ROUTE.search(unquote(route)) for route in routes)


def is_private_article(url: str, result: FetchResult) -> bool:
    """For a request without the login. A login page is open to visitors, and /docs/login may not be."""
    is_denied = result.status in (401, 403, 404) or remembers(url, result.location or "")
    return is_denied and has_login_path(url) and "?" not in url and not urls.is_home(urls.parent_of(url))


def is_login_page(features: PageFeatures) -> bool:
    title = f"{features.title} | {features.heading}"
    if features.words is None or features.says_missing:
        return False
    is_form = features.password and (features.length < _BARE_FORM or mentions("login", title))
    return is_form or announces("login", title)


def is_login_wall(features: PageFeatures | None) -> bool:
    """True for a password form in place of a page, and false for one beside a page's own content."""
    if features is None or not features.password:
        return False
    titles = (features.title, features.heading)
    return features.only_form or announces("access_denied", *titles) or announces("login", *titles)


def is_denial(url: str, features: PageFeatures | None, has_login: bool) -> bool:
    """For a page that answers 200. Without a login of ours, a link may well be meant to lead to a login form."""
    if features is None or not features.password:
        return False
    if announces("access_denied", features.title, features.heading):
        return True
    return has_login and is_login_wall(features) and not is_login_address(url) and not mentions("login", unquote(url))


def remembers(url: str, destination: str) -> bool:
    """True if the destination's query holds the way back to `url`."""
    path = unquote(urls.path_of(url))
    return len(path) > 1 and path in unquote(unquote(destination.partition("?")[2]))


def leads_to_login(url: str, destination: str, features: PageFeatures | None, is_permanent: bool) -> bool:
    """A link to a login page is fine; a link to anything else that ends at one can't be verified."""
    if is_login_address(url) or urls.is_same_path(url, destination):
        return False
    if is_login_address(destination):
        if "?" in destination or (features is not None and features.password):
            return True
        is_article = features is not None and features.length >= _SHORT_TEXT  # about logins
        return not (is_permanent or is_article)
    if features is None:
        return False
    # Many sites have a password box on every page, so the box alone proves nothing.
    if features.password and remembers(url, destination):
        return True
    return not is_permanent and features.length < _SHORT_TEXT and (features.password or is_login_page(features))
