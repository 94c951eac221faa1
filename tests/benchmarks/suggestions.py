"""Measure suggestions: damage a built site's links with a seed, audit it, and compare with what they were.

python tests/benchmarks/suggestions.py /usr/share/doc/python3.11/html ... [--seed N] [--wrong]
"""

import argparse
import html
import posixpath
import random
import re
import shutil
import string
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

import linkaudit
from linkaudit.suggest.pages import PageFinder

EACH = 40
DELETED = 30
HREF = re.compile(r"""<a\s[^<>]*?href=(["'])([^"'<>]+)\1""")
ID = re.compile(r"""\b(?:id|name)=["']([^"']+)["']""")


def typo(name, generator):
    index = generator.choice([index for index, letter in enumerate(name) if letter.isalpha()] or [0])
    before, letter, after, other = (
        name[:index],
        name[index],
        name[index + 1 :],
        generator.choice(string.ascii_lowercase),
    )
    return before + generator.choice([after, other + after, letter + other + after, after[:1] + letter + after[1:]])


def damages(generator):
    """Each takes a link's page (as written, with no fragment) and fragment, and gives the damaged href."""

    def in_name(change):
        def damage(page, fragment):
            folder, name = posixpath.split(page)
            is_local = name.endswith(".html") and "//" not in page
            return is_local and posixpath.join(folder, change(name[:-5])) + (f"#{fragment}" if fragment else "")

        return damage

    return {
        "letter case": in_name(lambda stem: f"{stem.swapcase()}.html"),
        "trailing slash": in_name(lambda stem: f"{stem}.html/"),
        "extension": in_name(lambda stem: stem + generator.choice([".htm", ".php", ""])),
        "typo": in_name(lambda stem: f"{typo(stem, generator)}.html"),
        "anchor typo": lambda page, fragment: fragment and "//" not in page and f"{page}#{typo(fragment, generator)}",
        "forgotten #": lambda page, fragment: not page and fragment,
        "no scheme": lambda page, _: page.startswith("https://") and page.removeprefix("https://"),
    }


class Trial:
    def __init__(self, source, root, seed):
        shutil.copytree(source, root, ignore_dangling_symlinks=True)
        self.root, self.generator = root, random.Random(seed)
        paths = sorted(root.rglob("*.html"))
        self.pages = {f"/{path.relative_to(root)}": path.read_text(errors="surrogateescape") for path in paths}
        self.before = {row.target_url for row in self.audit()}
        self.by_link, self.by_target = {}, {}  # what was done, and the expected suggestion

    def audit(self):
        return linkaudit.audit(self.root, skip_external=True).broken

    def take_pages(self, count):
        return self.generator.sample([page for page in self.pages if not page.endswith("/index.html")], count)

    def move_and_delete(self):
        for page in self.take_pages(DELETED):
            del self.pages[page]
            self.by_target[page] = ("deleted", None)
        folders = Counter(posixpath.dirname(page) for page in self.pages)
        sections = [
            folder for folder, size in folders.items() if folder.count("/") == 1 and folder != "/" and 5 <= size <= 250
        ]
        moves = {page: ("page moved", f"/moved/{posixpath.basename(page)}") for page in self.take_pages(EACH // 2)}
        if sections:
            section = self.generator.choice(sections)
            inside = [page for page in self.pages if page.startswith(f"{section}/")]
            moves |= {page: ("section moved", page.replace(section, "/renamed", 1)) for page in inside}
        for page, (kind, new) in moves.items():
            if new not in self.pages:
                self.pages[new] = f'<base href="{page}">' + self.pages.pop(page)
                self.by_target[page] = (kind, new)

    def move_anchors(self, links):
        wanted = sorted({urljoin(page, href) for page, href in links if "#" in href})
        for url in self.generator.sample(wanted, EACH * 2):
            page, fragment = urldefrag(url)
            if fragment in ID.findall(self.pages.get(page, "")) and url not in self.by_target:
                (new,) = self.take_pages(1)
                self.pages[page] = re.sub(rf"""\b(id|name)=(["']){re.escape(fragment)}\2""", "", self.pages[page])
                self.pages[new] += f'<p id="{fragment}">'
                self.by_target[url] = ("anchor moved", f"{new}#{fragment}")

    def damage_links(self, links):
        for kind, damage in damages(self.generator).items():
            done = 0
            for page, href in self.generator.sample(links, min(len(links), 20_000)):
                right = urljoin(page, href)
                address, fragment = urldefrag(href)
                works = "//" in href or (
                    urldefrag(right).url in self.pages and not {right, urldefrag(right).url} & self.before
                )
                if done < EACH and works and right not in self.by_target and (damaged := damage(address, fragment)):
                    self.pages[page] = re.sub(
                        rf"""href=(["']){re.escape(href)}\1""", f'href="{damaged}"', self.pages[page], count=1
                    )
                    self.by_link[page, damaged] = (kind, urldefrag(right).url if kind == "no scheme" else right)
                    done += 1

    def run(self):
        self.move_and_delete()
        plain = {page: text for page, text in self.pages.items() if not text.startswith("<base")}
        links = [
            (page, match[2])
            for page, text in plain.items()
            for match in HREF.finditer(text)
            if html.unescape(match[2]) == match[2]
        ]
        self.move_anchors(links)
        self.damage_links(links)
        for path in self.root.rglob("*.html"):
            path.unlink()
        for page, text in self.pages.items():
            (self.root / page[1:]).parent.mkdir(parents=True, exist_ok=True)
            (self.root / page[1:]).write_text(text, errors="surrogateescape")
        results = {}
        for row in self.audit():
            source = row.source_url + "index.html" * row.source_url.endswith("/")
            case = self.by_link.get((source, row.href)) or self.by_target.get(unquote(row.target_url))
            if case and row.target_url not in self.before:
                results.setdefault((row.target_url, case), row.suggestion)
        return [(kind, target, right, suggestion) for (target, (kind, right)), suggestion in results.items()]


def is_right(kind, right, suggestion):
    def plain(url):
        page, fragment = urldefrag(unquote(url))
        return page.removesuffix("index.html").rstrip("/"), fragment if "anchor" in kind or "#" in kind else ""

    return right is not None and plain(right) == plain(suggestion)


def time_at_scale(seed):
    """The hard case: 100,000 pages in one folder, with no number to tell them apart, and 10,000 typos."""
    generator = random.Random(seed)
    words = ["".join(generator.choices(string.ascii_lowercase, k=generator.randint(3, 9))) for _ in range(3000)]
    names = ["-".join(generator.sample(words, 3)) for _ in range(100_000)]
    dead = [f"/blog/{typo(name, generator)}" for name in generator.sample(names, 10_000)]
    began = time.perf_counter()
    finder = PageFinder(dead, (f"/blog/{name}" for name in names))
    found = sum(finder.guess(address) is not None for address in dead)
    print(f"{found:,} of 10,000 dead links among 100,000 pages matched in {time.perf_counter() - began:.1f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sites", nargs="+")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--wrong", action="store_true", help="list each case that got a wrong suggestion, or none")
    arguments = parser.parse_args()
    counts = {}
    for site in arguments.sites:
        with tempfile.TemporaryDirectory() as folder:
            for kind, target, right, suggestion in Trial(site, Path(folder, "site"), arguments.seed).run():
                outcome = "none" if suggestion is None else "right" if is_right(kind, right, suggestion) else "wrong"
                counts.setdefault(kind, Counter())[outcome] += 1
                if arguments.wrong and (outcome == "wrong" or (outcome == "none" and right)):
                    print(f"{outcome:6}{kind:15}{target} -> {suggestion}, not {right}")
    for kind, count in sorted(counts.items()):
        print(f"{kind:16}{count['right']:5} right{count['wrong']:5} wrong{count['none']:5} none")
    total, recoverable = (
        sum((count for kind, count in counts.items() if kind != but), Counter()) for but in ("", "deleted")
    )
    print(f"recovered {recoverable['right'] / recoverable.total():.1%} of {recoverable.total()};", end=" ")
    made = total["right"] + total["wrong"]
    print(f"wrong {total['wrong'] / made:.1%} of {made} suggestions")
    time_at_scale(arguments.seed)


if __name__ == "__main__":
    main()
