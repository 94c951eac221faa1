"""Files that a browser refuses for their Content-Type, and pages whose type is malformed."""

from support.web import Say, by_method

NOSNIFF = {"X-Content-Type-Options": "nosniff"}
# The tag that loads it, its response, and whether Chromium refuses it.
FILES = [
    ("<script type=module src={}></script>", Say(body="1", type="application/octet-stream"), True),
    ("<script type=module src={}></script>", Say(body="1", type="text/javascript; charset=utf-8"), False),
    ("<script src={}></script>", Say(body="1", type="text/plain"), False),
    ("<script src={}></script>", Say(body="1", type="text/plain", headers=NOSNIFF), True),
    ("<script src={}></script>", Say(body="1", type="image/png"), True),
    ("<link rel=stylesheet href={}>", Say(body="a{}", type="text/plain"), True),
    ("<link rel=stylesheet href={}>", Say(body="a{}", type="text/html"), True),
    ("<link rel=stylesheet href={}>", Say(body="a{}", type=None), False),
    ("<img src={}>", Say(body='{"error": 1}', type="application/json"), True),
    ("<img src={}>", Say(body=b"GIF89a\1\0\1\0\0\0\0,\0\0\0\0\1\0\1\0\0\2\0;", type="text/plain"), False),
    ("<img src={}>", Say(body="<svg xmlns='http://www.w3.org/2000/svg'/>", type="text/plain"), True),
]


def test_files_of_a_type_that_their_use_does_not_allow(site, audit):
    for number, (_, response, _) in enumerate(FILES):
        site[f"/{number}"] = response
    site["/late.js"] = by_method(Say(type="text/plain"), Say(body="1", type="text/javascript"))
    tags = "".join(tag.format(f"/{number}") for number, (tag, _, _) in enumerate(FILES))
    site.page("/", "/list", "/quirks", body=f"{tags}<script type=module src=/late.js></script>")
    site.page("/list", "/0", "/8")
    site["/quirks"] = Say(body="<title>Old</title><link rel=stylesheet href=/5><p>No doctype")
    run = audit()
    assert run.pairs() == sorted(("/", f"/{number}") for number, (_, _, is_refused) in enumerate(FILES) if is_refused)
    assert set(run.found().values()) == {("broken", "wrong_type")}


def test_pages_with_a_malformed_type_are_read(site, audit):
    types = ["html", "text/html charset=utf-8", "text/plain, text/html", "charset=utf-8", "unknown/unknown", "*/*"]
    for number, media_type in enumerate(types):
        site[f"/{number}"] = Say(body="<!doctype html><a href=/gone>a</a>", type=media_type)
    site.page("/", *(f"/{number}" for number in range(len(types))))
    assert audit().pairs() == [(f"/{number}", "/gone") for number in range(len(types))]
