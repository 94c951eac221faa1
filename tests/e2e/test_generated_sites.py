"""Sites generated from a seed. Every planted link is found, whatever the wording, ids and order of responses."""

import random
import uuid
import zlib

import pytest
from support.web import Say, html

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
NOTICES = ["", "No products in the cart.", "No results.", "Keine Einträge", "Nothing found", "Log in to comment"]


class Generated:
    def __init__(self, site, seed):
        self.site, self.random, self.planted = site, random.Random(seed), set()
        self.vocabulary = [self.word() for _ in range(self.random.choice([30, 3000]))]
        self.notice = self.random.choice(NOTICES)
        self.head = self.random.choice(["", "<meta name=robots content=noindex>"])
        self.rel = self.random.choice(["", "rel=nofollow"])
        sections = (self.chain, self.paged_list, self.archive, self.tree)
        site.page("/", *(section(f"/{self.word()}") for section in sections))

    def word(self):
        return "".join(self.random.choices(SYLLABLES, k=4))

    def addresses(self, prefix, count):
        ids = self.random.choice(
            [
                lambda number: number + 1,
                lambda _: self.random.randrange(10**9, 10**10),
                lambda _: uuid.UUID(bytes=self.random.randbytes(16)),
                lambda _: self.word(),
            ]
        )
        form = self.random.choice(["{}/{}", "{}/{}.html", "{}.php?id={}", "/index.php?r={}&n={}", "{}/{}/view"])
        return [form.format(prefix.lstrip("/") if "r=" in form else prefix, ids(number)) for number in range(count)]

    def page(self, path, *hrefs, files=1.0):
        """It has a file of its own with that chance, and one file in five is dead."""
        if self.random.random() < files:
            hrefs = (*hrefs, file := f"/files/{self.word()}.pdf")
            if self.random.random() < 0.2:
                self.planted.add((path, file))
            else:
                self.site.file(file, "application/pdf")
        links = "".join(f'<a href="{href}" {self.rel}>more</a>' for href in hrefs)
        text = " ".join(self.random.choices(self.vocabulary, k=self.random.choice([3, 300])))
        body = html(f"<p>{text}</p>{links}<p>{self.notice}</p>", "Site", self.head)
        etag = f'"{zlib.crc32(body.encode())}"'

        def respond(seen):
            status = 304 if seen.headers.get("if-none-match") == etag else 200
            return Say(status, body, headers={"ETag": etag}, wait=random.random() < 0.05 and 0.02)

        self.site[path] = respond

    def chain(self, prefix):
        paths = self.addresses(prefix, 90)
        for number, path in enumerate(paths):
            self.page(path, *paths[number + 1 : number + 2], files=0.2)
        return paths[0]

    def paged_list(self, prefix):
        records, name = self.addresses(f"{prefix}s", 150), self.random.choice(["page", "after", "x"])
        for number in range(75):
            following = [f"{prefix}?{name}={number + 1}"] * (number < 74)
            self.page(f"{prefix}?{name}={number}", *records[2 * number :][:2], *following, files=0)
        for path in records:
            self.page(path, files=0.3)
        return f"{prefix}?{name}=0"

    def archive(self, prefix):
        months = [f"{prefix}/{year}/{month:02}/" for year in range(2026, 2018, -1) for month in range(12, 0, -1)]
        quiet = self.random.randrange(50)
        for number, path in enumerate(months):
            self.page(path, *months[number + 1 : number + 2], files=not quiet <= number < quiet + 36)
        return months[0]

    def tree(self, prefix):
        paths = self.addresses(prefix, 150)
        for number, path in enumerate(paths):
            self.page(path, *paths[5 * number + 1 :][:5], files=0.3)
        return paths[0]


@pytest.mark.parametrize("seed", range(6))
def test_the_default_finds_what_read_all_finds(site, audit, seed):
    planted = sorted(Generated(site, seed).planted)
    assert audit().pairs() == planted
    if seed == 0:
        assert audit(read_all=True).pairs() == planted


def test_a_sample_is_the_same_whatever_the_order_and_with_304s(site, audit):
    def listing(seen):
        """Endless, with nothing new to show but a dead link on a few of its pages."""
        number = zlib.crc32(seen.path.encode())
        links = [f"/l?{name}={(number + step) % 9973}&z={step}" for step, name in enumerate("abc")]
        links += [f"/gone{number}"] * (number % 70 == 0)
        body = html("".join(f'<a href="{href}">more</a>' for href in links) + "<p>Pears and plums.</p>" * 99)
        status = 304 if "if-none-match" in seen.headers else 200
        return Say(status, body, headers={"ETag": '"1"'}, wait=random.random() < 0.2 and 0.01)

    site.page("/", "/l?a=1")
    site.otherwise = lambda seen: listing(seen) if seen.path.startswith("/l?") else Say(404)
    runs = [audit(db="a.db", show="all", concurrency=concurrency).rows for concurrency in (16, 2)]
    assert runs[0] == runs[1]
    assert any(row["verdict"] == "broken" for row in runs[0])
    assert any(row["reason"] == "not_content" for row in runs[0])
    assert any("if-none-match" in seen.headers for seen in site.seen)
