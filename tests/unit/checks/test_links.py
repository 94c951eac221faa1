"""The rules for the URL at which a link's redirects end."""

import pytest

from linkaudit.auditing.opening import open_audit
from linkaudit.checks.controls import item_at
from linkaudit.checks.links import LinkChecker
from linkaudit.checks.verdicts import failure_outcome
from linkaudit.core.flags import LinkKind, Markup
from linkaudit.core.models import Failure, FailureCode, FetchResult, Target
from linkaudit.options import load_options
from linkaudit.parsers.html.page import read_page

SITE, OTHER, VIDEO = "https://site.test", "https://other.test", "https://youtu.be/abcdefghijk"
PAGE, GONE = FetchResult("GET", 200, "text/html"), FetchResult("GET", 404)
DENIAL = PAGE._replace(document=read_page(b"<h1>Access denied</h1><input type=password>", f"{SITE}/a"))


def failed(code):
    return FetchResult(failure=Failure(code, "it failed"))


def redirect(url, end):
    return {url: FetchResult("GET", 302, location=end), end: PAGE}


# The link leads to the first URL.
RULES = [
    ("not a web address", {"mailto:a@site.test": failed(FailureCode.SCHEME)}, ("skipped", "scheme")),
    ("outside, and not requested", {f"{OTHER}/a": failed(FailureCode.EXTERNAL)}, ("skipped", "external")),
    (
        "redirect to no public host",
        redirect(f"{OTHER}/a", "http://db/") | {"http://db/": failed(FailureCode.EXAMPLE)},
        ("broken", "bad_redirect"),
    ),
    ("link to the login", {f"{SITE}/login": failed(FailureCode.LOGIN_PAGE)}, ("ok", None)),
    (
        "our network is down",
        {f"https://{name}.test/": failed(FailureCode.NO_SUCH_HOST) for name in "abc"},
        ("unverified", "unreachable"),
    ),
    ("item of a platform", {VIDEO: PAGE, item_at(VIDEO).endpoint: GONE}, ("broken", "soft_404")),
    ("redirect to parking", redirect(f"{OTHER}/a", f"{OTHER}/cgi-sys/suspendedpage.cgi"), ("broken", "parked")),
    ("redirect to a login", redirect(f"{SITE}/a", f"{SITE}/login?next=/a"), ("unverified", "login")),
    ("failure", dict.fromkeys([f"{OTHER}/a", f"{OTHER}/"], FetchResult("GET", 400)), ("unverified", "blocked")),
    ("login form or placeholder", {f"{SITE}/a": DENIAL}, ("unverified", "login")),
    ("wrong type", {f"{SITE}/a": FetchResult("GET", 200, "text/csv", refused=Markup.CSS)}, ("broken", "wrong_type")),
    ("soft 404", redirect(f"{SITE}/a", f"{SITE}/oops?aspxerrorpath=/a"), ("broken", "soft_404")),
    ("own response", {f"{SITE}/a": PAGE}, ("ok", None)),
]


@pytest.fixture
def context():
    context = open_audit(load_options({"url": SITE}), only_reports=False, more_starts=[])
    with context.store.database:
        yield context


@pytest.mark.parametrize(("name", "results", "expected"), RULES, ids=[name for name, *_ in RULES])
def test_each_rule_decides_its_case(context, name, results, expected):
    targets = context.store.targets
    for url, result in results.items():
        targets.add(target := Target(0, url, LinkKind.PAGE | Markup.CSS), "")
        targets.record(target.id, result, result.failure and failure_outcome(result.failure))
        if result.document:
            context.store.documents.save(target.id, result.document, None)
    checker = LinkChecker(context, None)
    checked, chain = checker.check(targets.get(1))
    deciding = next(name for name, outcome in checker.rules_at_end(chain) if outcome)
    assert (deciding, checked.outcome[:2]) == (name, expected)


def test_each_rule_has_a_case(context):
    rules = LinkChecker(context, None).rules_at_end([Target(0, f"{SITE}/a", LinkKind.PAGE, result=PAGE)])
    assert [name for name, _ in rules] == [name for name, *_ in RULES]
