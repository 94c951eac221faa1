"""What a real WordPress site puts on its pages, logged in, and its responses."""

from support.web import Say, moved

HEAD = """
<link rel="alternate" type="application/rss+xml" href="/2024/05/delete/feed/">
<link rel="https://api.w.org/" href="/wp-json/">
<link rel="alternate" type="application/json" href="/wp-json/wp/v2/posts/7">
<link rel="alternate" type="text/xml+oembed" href="/wp-json/oembed/1.0/embed?format=xml">
<link rel="EditURI" type="application/rsd+xml" href="/xmlrpc.php?rsd">
<link rel="wlwmanifest" type="application/wlwmanifest+xml" href="/wp-includes/wlwmanifest.xml">
<link rel="pingback" href="/xmlrpc.php">
<link rel="shortlink" href="/?p=7">
"""
ACTING = [
    "/wp-admin/",
    "/wp-admin/post-new.php",
    "/wp-admin/post.php?post=7&amp;action=edit",
    "/wp-admin/customize.php?url=x",
    "/wp-login.php?action=logout&amp;_wpnonce=1a",
    "?replytocom=3#respond",
]


def test_a_post_gives_no_false_row_and_wastes_no_request(site, audit):
    post, form = "/2024/05/delete/", '<form action="/wp-comments-post.php" method="post"></form>'
    site.page("/", post, "/delete-me-guessed/")
    site.page(post, *ACTING, "/2019/01/vanished/", head=HEAD, body=form)
    site["/delete-me-guessed/"] = moved(post)
    site[f"{post}feed/"] = Say(type="application/rss+xml")
    assert audit(header="Cookie: wordpress_logged_in=1").pairs() == [(post, "/2019/01/vanished/")]
    asked = {(seen.method, seen.path) for seen in site.seen if "linkaudit-" not in seen.path}
    pages = ("/robots.txt", "/", post, "/delete-me-guessed/", "/2019/01/vanished/")
    assert asked == {("HEAD", f"{post}feed/"), *(("GET", path) for path in pages)}
