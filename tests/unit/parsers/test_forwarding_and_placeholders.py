import pytest

from linkaudit.checks import controls
from linkaudit.parsers.html.page import read_page

URL = "https://old.example/dir/page?q=1"


def features(markup):
    return read_page(markup.encode(), URL, is_external=True).features


@pytest.mark.parametrize(
    ("markup", "target"),
    [
        ("<meta http-equiv=refresh content='3; url=../new/'>Moved", "https://old.example/new/"),
        ("<body><p>Moved</p><meta http-equiv=refresh content='0;/a'>", "https://old.example/a"),
        ("<script>window.location.href = '/a' + location.search</script>", "https://old.example/a?q=1"),
        ('<script>location="https:\\/\\/new.example"+location.pathname</script>', "https://new.example/dir/page"),
        ('<script>var h=location.hash;location.href="/a/"+(h?h:"")</script>', None),
        ('<script>location.href="/a/"+(anchor?"#"+anchor:"")</script>', "https://old.example/a/"),
        ("<script>setTimeout(function(){location.assign('/a')},9)</script>", "https://old.example/a"),
        (
            "<noscript><meta http-equiv=refresh content='0;/a'></noscript><script>location.replace(to)</script>",
            "https://old.example/a",
        ),
        ("<frameset><frame src=about:blank><frame src='//new.example/a'></frameset>", "https://new.example/a"),
        ("<noscript><meta http-equiv=refresh content='0;/no-script'></noscript><p>Hello", None),
        ("<meta http-equiv=refresh content='600;/logged-out'>Hello", None),
        ("<meta http-equiv=refresh content='0;/dir/page?q=1'>", None),
        ("<script>const location = 'London'; config.location = 'Leeds' // location = '/a'</script>", None),
        ("<script>const go = () => { location = '/a' }</script>", None),
        ("<script>setTimeout(function() { location = '/a' }, 30 * 60000)</script>", None),
        ("<script>location = '/docs/' + version + '/' + location.search</script>", None),
        ("<img src=a.png><iframe src='//ads.example/a'></iframe>", None),
        ("<script>if (isPhone) location = '/m'</script>", None),
        ("<script>function go() { location = '/a' }</script>", None),
        ("<script>location = '/user/' + name</script>", None),
        ("<script>if (location == '/a') run()</script>", None),
        ("<frameset><frame src=menu.html><frame src=main.html></frameset>", None),
    ],
)
def test_where_a_page_forwards(markup, target):
    assert features(markup).forwards_to == target


@pytest.mark.parametrize(
    ("markup", "placeholder"),
    [
        ("<title>Shop.example is for sale | Market</title><nav>Menu</nav>", "parked"),
        ("<title>Apache2 Ubuntu Default Page: It works</title>" + "Configuration. " * 300, "parked"),
        ("<h1>It works!</h1>", "parked"),
        ("<title>IIS Windows Server</title>", "parked"),
        ("<title>a.de</title><p>Diese Domain steht zum Verkauf!</p>", "parked"),
        ("<html data-adblockkey='x'><script src=/a.js></script>", "parked"),
        ("<title>Site not found · Pages</title>", "parked"),
        ("<title>Coming Soon</title>If you are the owner of this website, log in to launch it.", "parked"),
        ("<title>a.example</title><h1>Under construction</h1>This domain is registered with Names Ltd.", "parked"),
        ("<h1>Site en construction</h1>Connectez-vous à votre espace client.", "parked"),
        ("<title>Coming soon</title>Ada's bakery opens in May. Hosted by Ada and Tom.<footer>Web hosting by X", ""),
        ("<title>Under construction</title>Our new bridge, in pictures.", ""),
        ("<title>Bakery</title>A new menu is coming soon. This site is hosted by Tiny Host.", ""),
        ("<title>Directory listing for /</title><h1>Directory listing for /</h1><ul></ul>", "parked"),
        ("<title>Tiny Host</title>Web hosting with a simple control panel. Mail is coming soon.", ""),
        ("<title>Just a moment...</title><script>window._cf_chl_opt={}</script>", "wall"),
        ("<iframe src='/_Incapsula_Resource?a=1'></iframe>", "wall"),
        ("<title>Wartungsarbeiten</title>", "outage"),
        ("<title>Domains for sale at low prices</title><nav>Menu</nav>Buy this domain", ""),
        ("<title>How to replace the Apache2 default page on a new server</title><nav>Menu</nav>", ""),
        ("<title>It works: a film about plumbing</title>", ""),
        ("<title>500 Miles</title>The Sunday service is suspended.", ""),
        ("<title>Tally - It works!</title>This domain was registered in 1998.", ""),
        ("<title>Garden maintenance</title>", ""),
        ("<title>503 Service Unavailable</title><nav>Status codes</nav>", ""),
        ("<title>News</title><form><input type=email><div class=h-captcha></div></form>", ""),
    ],
)
def test_placeholders(markup, placeholder):
    assert features(markup).placeholder == placeholder


@pytest.mark.parametrize(
    ("path", "is_video"),
    [
        *((f"{start}abcDEF123_-", True) for start in ("watch?list=1&v=", "shorts/", "embed/", "live/")),
        *((path, False) for path in ("embed/videoseries?list=1", "embed/live_stream", "@channel", "watch?v=")),
    ],
)
def test_links_to_videos(path, is_video):
    assert (controls.item_at(f"https://m.youtube.com/{path}") is not None) == is_video
