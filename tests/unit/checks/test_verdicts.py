import pytest

from linkaudit.checks.soft404 import comparison
from linkaudit.checks.verdicts import response_outcome
from linkaudit.core.models import FetchResult
from linkaudit.core.urls.places import Probe
from linkaudit.detect.login import leads_to_login
from linkaudit.middlewares.parse.headers import bot_wall_in
from linkaudit.parsers.html.page import read_page
from linkaudit.parsers.phrases import announces_missing

HOST = "https://shop.example"
ROOT = HOST + "/{}"
MADE_UP = f"{HOST}/linkaudit-0f3a9"
MENU = (
    "<div>"
    + " ".join(f"<a href=/{word}>{word}</a>" for word in "tools seeds bulbs pots soil gloves".split())
    + "</div>"
)


@pytest.mark.parametrize(
    ("status", "on_site", "elsewhere"),
    [
        (200, "ok", "ok"),
        (304, "ok", "ok"),
        (400, "broken", "broken"),
        (401, "unverified", "unverified"),
        (403, "broken", "unverified"),
        (404, "broken", "broken"),
        (405, "unverified", "unverified"),
        (410, "broken", "broken"),
        (429, "unverified", "unverified"),
        (503, "broken", "unverified"),
    ],
)
def test_statuses(status, on_site, elsewhere):
    outcomes = [response_outcome(FetchResult("GET", status), is_own) for is_own in (True, False)]
    assert [outcome.verdict for outcome in outcomes] == [on_site, elsewhere]


@pytest.mark.parametrize(
    ("status", "headers", "vendor"),
    [
        (403, {"cf-mitigated": "challenge"}, "Cloudflare"),
        (202, {"x-amzn-waf-action": "challenge"}, "AWS WAF"),
        (429, {"x-vercel-mitigated": "challenge"}, "Vercel"),
        (403, {"x-datadome": "protected"}, "DataDome"),
        (403, {"server": "AkamaiGHost"}, "Akamai"),
        (999, {}, "999"),
        (404, {"x-datadome": "protected"}, None),
        (200, {"x-datadome": "protected"}, None),
        (404, {"server": "AkamaiGHost"}, None),
        (404, {"server": "cloudflare", "cf-ray": "1"}, None),
    ],
)
def test_bot_walls(status, headers, vendor):
    wall = bot_wall_in(status, {name.title().encode(): value for name, value in headers.items()})
    assert vendor in wall if vendor else wall is None


def features(text, title="Shop", heading=""):
    return read_page(f"<title>{title}</title>{MENU}<h1>{heading}</h1>{text}".encode(), HOST + "/").features


@pytest.mark.parametrize(
    ("probe", "page", "verdict"),
    [
        (features("We looked everywhere."), features("We looked everywhere."), "broken"),
        (features("We looked everywhere."), features("Roses want sun."), None),
        (features("/linkaudit-0f3a9 fehlt. Vorgang 77ab"), features("/old-roses fehlt. Vorgang 9c1d"), "broken"),
        (features("Sorry. Reference qzkfw"), features("Sorry. Reference mbvxr"), "broken"),
        (features("お探しのものはありません"), features("お探しのものはありません"), "broken"),
        (features("お探しのものはありません"), features("薔薇は日当たりを好む"), None),
        (
            features("Try a rake", "Page not found"),
            features("Try our new blue watering can", "Page not found"),
            "broken",
        ),
        (features(""), features("<img src=rose.jpg>"), None),
        (features("Same text", "Gone"), features("Same text", "Tulips"), None),
        (
            features("<div id=app></div><script src=a></script>"),
            features("<div id=app></div><script src=a></script>"),
            "unverified",
        ),
    ],
)
def test_comparing_with_a_probe(probe, page, verdict):
    url = f"{HOST}/old-roses"
    outcome = comparison.compare(Probe(ROOT, MADE_UP, MADE_UP, 200, probe), url, url, page)
    assert (outcome and outcome.verdict) == verdict


def test_an_error_page_with_changing_offers_in_an_unknown_language():
    message = "Ukurasa huu haupo tena tafadhali rudi nyumbani kwanza."
    probe = Probe(ROOT, MADE_UP, MADE_UP, 200, features(f"{message} jembe kubwa", "Pole", "Pole sana"))
    page, real = features(f"{message} mbegu bora", "Pole", "Pole sana"), features("Karibu dukani", "Duka", "Karibu")
    assert comparison.compare(probe, f"{HOST}/a", f"{HOST}/a", page, contrast=real).verdict == "broken"


@pytest.mark.parametrize("path", ["/", "/index.html", "/index.php", "/en/", "/?page=2"])
def test_the_home_page_is_never_a_soft_404(path):
    home = features("Welcome")
    assert comparison.compare(Probe(ROOT, MADE_UP, MADE_UP, 200, home), HOST + path, HOST + path, home) is None


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("404", True),
        ("Product not found | The Garden Shop", True),
        ("Seite nicht gefunden – Gärtnerei", True),
        ("ページが見つかりません", True),
        ("Sorry, the page you are looking for could not be found", True),
        ("お探しのページは見つかりませんでした", True),
        ("Fixing 404 Not Found errors", False),
        ("Lost and found", False),
    ],
)
def test_titles_of_error_pages(title, expected):
    assert announces_missing(title) is expected


@pytest.mark.parametrize(
    ("url", "end", "text", "expected"),
    [
        ("/plan", "/users/sign_in", "", True),
        ("/plan", "/wp-login.php?redirect_to=x", "", True),
        ("/plan", "/entrar", "<input type=password>", True),
        ("/login", "/accounts/login/", "<input type=password>", False),
        ("/guide", "/guide/", "<input type=password>", False),
        ("/old", "/blog/login-tips", "", False),
        ("/old", "/docs/sso/", "A long article. " * 60, False),
        ("/old", "/new", "<input type=password>" + "A long article. " * 60, False),
    ],
)
def test_redirects_to_a_login(url, end, text, expected):
    assert leads_to_login(HOST + url, HOST + end, features(text), is_permanent=False) is expected
