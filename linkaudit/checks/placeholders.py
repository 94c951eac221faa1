"""The verdict on a link that gets a bot wall, an outage notice, or the page of a parked or suspended domain."""

from linkaudit.core import urls
from linkaudit.core.models import Outcome, PageFeatures, Placeholder, Reason, Target, Verdict
from linkaudit.parsers.phrases import announces_missing, mentions

PARKED = Outcome(
    Verdict.BROKEN, Reason.PARKED, "the site is gone: it is for sale, suspended or a server's default page"
)
_ERROR_AS_HOME = Outcome(Verdict.BROKEN, Reason.PARKED, "the site is gone: its home page is a server's error page")
WALL = Outcome(Verdict.UNVERIFIED, Reason.BLOCKED, "returns a bot wall or a captcha in place of the page")
_OUTAGE = Outcome(Verdict.UNVERIFIED, Reason.UNREACHABLE, "returns an outage or maintenance page")


def ends_at_parking(chain: list[Target]) -> bool:
    """A link straight to a marketplace's listing is meant to lead there."""
    listed = [mentions("parked_urls", hop.url) for hop in chain]
    return any(listed) and not listed[0]


def outcome_of_page(
    chain: list[Target], features: PageFeatures, on_site: bool, is_on_every_path: bool
) -> Outcome | None:
    """One page that says "Account suspended" may be an article, so it must be the home page or be on every path."""
    is_home = urls.is_home(chain[0].url) or urls.is_home(chain[-1].url)
    if features.placeholder == Placeholder.PARKED:
        return PARKED if is_home or is_on_every_path else None
    if features.placeholder == Placeholder.WALL or (features.challenge and features.bare and not on_site):
        return WALL
    if features.placeholder == Placeholder.OUTAGE:
        return _OUTAGE
    is_error = features.placeholder == Placeholder.ERROR or (
        features.bare and not (on_site or features.shell) and any(map(_is_error, (features.title, features.heading)))
    )
    return _ERROR_AS_HOME if is_error and urls.without_index(chain[0].url) == urls.origin_of(chain[0].url) else None


def _is_error(title: str) -> bool:
    """A business may have 404 in its name."""
    return announces_missing(title.replace("404", "")) or title.lower().replace("error", "").strip(" -:") == "404"
