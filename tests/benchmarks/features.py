"""Times each feature on a small input and one ten times as large, through the command, Scrapy and the Python API.

python tests/benchmarks/features.py [FEATURE ...]
"""

import io
import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.repositories import commit
from support.running import ROOT, flags
from support.web import Say, Site, anchors, html, moved, urlset

WORDS = "alder birch cedar elm fir hazel larch maple oak pine rowan spruce willow yew".split()
FORM = "<form method=post><input name=user><input type=password name=pass></form>"


def name(number):
    return "-".join(WORDS[int(digit)] for digit in str(number))


def links_of(number, pages, ending=""):
    """Twenty that work, and one with a typo."""
    return [f"{name((number + step * step) % pages)}{ending}" for step in range(1, 21)] + [f"{name(number)}x{ending}"]


def page_of(number, pages, ending=""):
    text = f"<h1>{name(number)}</h1><p>{' '.join(WORDS) * 40}</p><a href=/logout>Log out</a>"
    return html(text * (not ending) + anchors(*links_of(number, pages, ending)), name(number))


def served(site, pages):
    def respond(number):
        body, tag = page_of(number, pages), {"ETag": f'"{number}"'}
        return lambda seen: Say(304 if "if-none-match" in seen.headers else 200, body, headers=tag)

    site.routes = {f"/{name(number)}": respond(number) for number in range(pages)}
    site["/"] = site.routes[f"/{name(0)}"]
    return {"url": site.url()}


def sitemap(site, folder, pages):
    served(site, pages)
    site["/map.xml"] = Say(body=urlset(*(site.url(f"/{name(number)}") for number in range(pages))), type="text/xml")
    return {"sitemap": site.url("/map.xml")}


def markdown(site, folder, pages):
    (folder / "docs").mkdir(exist_ok=True)
    for number in range(pages):
        links = (f"[to {index}]({href})" for index, href in enumerate(links_of(number, pages, ".md")))
        (folder / f"docs/{name(number)}.md").write_text(f"# {name(number)}\n\n" + "\n".join(links))
    return {"url": str(folder / "docs")}


def built(site, folder, pages):
    (folder / "public").mkdir(exist_ok=True)
    for number in range(pages):
        (folder / f"public/{name(number)}.html").write_text(page_of(number, pages, ".html"))
    return {"url": str(folder / "public")}


def source(site, folder, pages):
    return built(site, folder, pages) | {"source": markdown(site, folder, pages)["url"]}


def login(site, folder, pages):
    options = served(site, pages)
    site["/login"] = lambda seen: moved("/", 302, Set_Cookie="s=1") if seen.body else Say(body=FORM)
    (folder / "login.toml").write_text('[login]\nurl = "/login"\nfields = { user = "a", pass = "b" }')
    return options | {"config": str(folder / "login.toml")}


def repeat(site, folder, pages):
    options = served(site, pages) | {"db": str(folder / "site.db")}
    if not (folder / "first.db").exists():
        run("command", options | {"db": str(folder / "first.db")})
    shutil.copy(folder / "first.db", folder / "site.db")
    return options


def render(site, folder, pages):
    paths = [f"/{name(number)}" for number in range(pages // 20)]
    site.page("/", *paths)
    for path in paths:
        script = f"app.innerHTML = '{' '.join(WORDS)} <a href=/gone>Gone</a>'"
        site[path] = Say(body=html(f"<div id=app></div><script>{script}</script>"))
    return {"url": site.url(), "render": "auto"}


def pdf(site, folder, pages):
    import pypdf

    writer, file = pypdf.PdfWriter(), io.BytesIO()
    writer.add_blank_page(200, 200)
    writer.add_uri(0, site.url("/gone"), (0, 0, 9, 9))
    writer.write(file)
    paths = [f"/{name(number)}.pdf" for number in range(pages // 20)]
    site.page("/", *paths)
    site.routes |= dict.fromkeys(paths, Say(body=file.getvalue(), type="application/pdf"))
    return {"url": site.url(), "pdf": True}


def rst(site, folder, pages):
    for number in range(pages):
        links = (f"`to {index} <{href}>`_" for index, href in enumerate(links_of(number, pages, ".rst")))
        (folder / f"{name(number)}.rst").write_text(f"{name(number)}\n{'=' * 30}\n\n" + "\n".join(links))
    return {"url": str(folder)}


def renames(site, folder, pages):
    """A tenth of the files are renamed, in ten commits."""
    options = markdown(site, commit(folder), pages)
    commit(folder)
    for part in range(10):
        for number in range(part, pages, 100):
            (folder / f"docs/{name(number)}.md").rename(folder / f"docs/moved-{number}.md")
        commit(folder)
    return options | {"fix": True}


def since(site, folder, pages):
    return {"url": renames(site, folder, pages)["url"], "since": "HEAD~5"}


def ignore(site, folder, pages):
    entries = (f'[[ignore]]\nurl = "/{name(number)}x"\nreason = "Known"\n' for number in range(pages))
    (folder / "ignore.toml").write_text("".join(entries))
    return served(site, pages) | {"config": str(folder / "ignore.toml")}


def moved_pages(site, folder, pages):
    """The server is another host to the folder. Its sitemap has the page of each dead link."""
    paths = [f"/{name(number)}" for number in range(pages)]
    served(site, pages)
    site["/sitemap.xml"] = Say(body=urlset(*map(site.url, paths)), type="text/xml")
    (folder / "a.md").write_text("".join(f"[{path[1:]}]({site.url('/old' + path)})\n" for path in paths))
    return {"url": str(folder / "a.md"), "allow_private": True}


def report(option):
    return lambda site, folder, pages: built(site, folder, pages) | {option: str(folder / "report"), "show": "all"}


FEATURES = {
    "site": lambda site, folder, pages: served(site, pages),
    **{feature.__name__: feature for feature in (sitemap, login, repeat, built, markdown, source, render, pdf)},
    **{feature.__name__: feature for feature in (rst, renames, since, ignore, moved_pages)},
    "fix": lambda *place: markdown(*place) | {"fix": True},
    "recheck": lambda *place: {"db": repeat(*place)["db"], "recheck": True},
    "diff": lambda *place: {"db": repeat(*place)["db"], "diff": True},
    **{kind: report(f"{kind}_out") for kind in ("json", "jsonl", "csv", "html", "junit")},
    "markdown_out": report("markdown_out"),
}


def run(interface, options):
    """Seconds, or None for a command that the interface lacks."""
    subcommand = next((word for word in ("recheck", "diff") if word in options), None)
    if interface == "command":
        words = ["-m", "linkaudit", *([subcommand, options["db"]] if subcommand else flags(options))]
    elif subcommand == "diff":
        return None
    elif interface == "scrapy":
        words = ["-m", "scrapy", "crawl", "linkcheck", *(f"-a{key}={value}" for key, value in options.items())]
    else:
        words = ["-c", "import json, sys, linkaudit; linkaudit.audit(**json.loads(sys.argv[1]))", json.dumps(options)]
    started = time.monotonic()
    done = subprocess.run([sys.executable, *words], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode in (0, 1) and "Traceback" not in done.stderr, done.stderr
    return time.monotonic() - started


def main():
    for feature in sys.argv[1:] or FEATURES:
        cells = []
        for interface in ("command", "scrapy", "api"):
            times = []
            for pages in (100, 1000):
                with tempfile.TemporaryDirectory() as folder:
                    site = Site()
                    times.append(run(interface, FEATURES[feature](site, Path(folder), pages)))
                    site.close()
            cells.append(" / ".join(f"{seconds:.1f}" for seconds in times if seconds))
        print(f"| {feature} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
