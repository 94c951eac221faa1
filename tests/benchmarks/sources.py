"""Measure --source and --fix: plant dead links in a project's source, build it, audit it, and compare.

python tests/benchmarks/sources.py mkdocs:PROJECT sphinx:PROJECT/docs hugo:PROJECT ... [--seed N] [--misses]

The generators and what the projects need of them must be on PATH. The projects are copied, not changed.
"""

import argparse
import random
import re
import shutil
import string
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import linkaudit

ORIGIN = "https://docs.example"
# The command, and the folder with the pages.
GENERATORS = {
    "mkdocs": ("mkdocs build --quiet --no-strict -d {out}", "docs"),
    "sphinx": ("sphinx-build -Q -b html . {out}", "."),
    "hugo": (f"hugo --quiet --baseURL {ORIGIN}/ -d {{out}}", "content"),
    "mdbook": ("mdbook build -d {out}", "src"),
}
PAGES, TYPOS = 40, 40
# Few names and texts, so that the same link is in many files.
NAMES = ("retired", "old-guide", "lost-notes")
TEXTS = ("here", "the *old* guide", "`Client` docs")
FORMS = {
    ".md": [
        "See [{text}]({address}) {word}.",
        "- A list, with a link that is [{text} and\n  wrapped]({address}) {word}",
        "See [{text}][{word}-ref] {word}.\n\nMore.\n\n[{word}-ref]: {address}",
        'A tag: <a href="{address}">raw link</a> {word}',
        "An image: ![a figure]({address}) {word}",
        "| Name | Link |\n|---|---|\n| {word} | [{text}]({address}) |",
        "Write `[here]({code})`, or:\n\n```\n[here]({code})\n```\n\nSee [here]({address}) {word}.",
    ],
    ".rst": [
        "See `here <{address}>`__ {word}.",
        "- A list, with `a link that is\n  wrapped <{address}>`__ {word}",
        "See `the {word} guide`_.\n\nMore.\n\n.. _the {word} guide: {address}",
        '.. raw:: html\n\n   <a href="{address}">raw link</a> {word}',
        ".. note::\n\n   See `here <{address}>`__ {word}.",
        "Write ````here <{code}>`__``, or::\n\n   `here <{code}>`__\n\nSee `here <{address}>`__ {word}.",
    ],
}
ADMONITION = "!!! note\n\n    See [{text}]({address}) {word}."
HEADING = re.compile(r"(?<=\n\n)(?:##+ \w.*|\w.*\n[-~=^]{4,})\n\n")
EXISTING = re.compile(
    r"(?:\]\(|\]: |` <|\w <)(?!\w+:)(?:[\w./-]*?([\w-]{5,})(?:\.md|\.html|/)?)?(?:#([\w-]{5,}))?[)>\n]"
)


def typo(name, generator):
    index = generator.choice([index for index, letter in enumerate(name) if letter.isalpha()] or [0])
    before, letter, after, other = (
        name[:index],
        name[index],
        name[index + 1 :],
        generator.choice(string.ascii_lowercase),
    )
    return before + generator.choice([after, other + after, letter + other + after, after[:1] + letter + after[1:]])


def plant_typos(texts, generator):
    """In links that the project has. Returns the file, the line and the right name, by the mistyped one."""
    planted, everything = {}, "\n".join(texts.values()).lower()
    links = [(path, link) for path, text in texts.items() for link in EXISTING.finditer(text) if link.lastindex]
    chosen = generator.sample(links, min(TYPOS, len(links)))
    for path, link in sorted(chosen, key=lambda pair: -pair[1].start()):
        group = generator.choice([group for group in (1, 2) if link[group]])
        wrong, text = typo(link[group], generator), texts[path]
        if wrong.lower() not in everything and wrong not in planted:
            texts[path] = text[: link.start(group)] + wrong + text[link.end(group) :]
            planted[wrong] = (path, link[group])
    return planted


def plant_links(texts, kind, generator):
    """New paragraphs before headings. Each has a word of its own, outside the link, that shows which pages it is on."""
    planted = {}
    for path in generator.sample(sorted(texts), min(PAGES, len(texts))):
        for name in NAMES:
            text, word = texts[path], f"plant{len(planted)}x"
            places = [one.start() for one in HEADING.finditer(text) if text.count("```", 0, one.start()) % 2 == 0]
            place = generator.choice(places or [len(text)])
            ending = ".md" if kind in ("mkdocs", "mdbook") else generator.choice([".html", "/"])
            address = generator.choice(["", "../", "/", f"{ORIGIN}/"]) + name + ending
            form = generator.choice(FORMS[path.suffix] + [ADMONITION] * (kind == "mkdocs"))
            block = form.format(text=generator.choice(TEXTS), address=f"\0{word}\0{address}", code=address, word=word)
            texts[path] = f"{text[:place]}\n\n{block}\n\n{text[place:]}"
            planted[word] = (path, name)
    return planted


def plant_in_layout(root, kind):
    """A link in a template, and one in the config file where the theme shows any."""
    link = '<a href="{}">Imprint</a>'
    if kind == "mkdocs":
        config, template = root / "mkdocs.yml", root / "planted/main.html"
        text = re.sub(r"(?m)^ +custom_dir:.*\n", "", config.read_text())
        text = text.replace("\ntheme:\n", "\ntheme:\n  custom_dir: planted\n")
        config.write_text(re.sub(r"\nnav:\n( *)", r"\nnav:\n\1- Road map: in-config.md\n\1", text))
        link = link.format("{{ base_url }}/in-template/")
        block = f'{{% extends "base.html" %}}\n{{% block content %}}{{{{ super() }}}}\n{link}\n{{% endblock %}}\n'
    elif kind == "sphinx":
        config, template = root / "conf.py", root / "planted/layout.html"
        lines = (
            '\ntemplates_path = ["planted"]\nhtml_css_files = [\n    "in-config.css",\n]\nintersphinx_mapping = {}\n'
        )
        config.write_text(config.read_text() + lines)
        link = link.format("{{ pathto('in-template.html', 1) }}")
        block = f'{{% extends "!layout.html" %}}\n{{% block footer %}}\n{link}\n{{% endblock %}}\n'
    elif kind == "mdbook":
        template, block = root / "theme/header.hbs", link.format("{{ path_to_root }}in-template.html")
    else:
        template = min(root.rglob("layouts/**/baseof.html"), key=lambda path: len(str(path)))
        block = template.read_text().replace("</body>", link.format('{{ "in-template/" | relURL }}') + "\n</body>")
    template.parent.mkdir(exist_ok=True)
    template.write_text(block)
    return {"in-template": template} | ({} if kind in ("hugo", "mdbook") else {"in-config": config})


def line_with(path, word):
    text = path.read_text()
    return str(path), text.count("\n", 0, text.index(word)) + 1


def measure(kind, project, generator, show_misses):
    counts = Counter()
    with tempfile.TemporaryDirectory() as folder:
        # A Sphinx project may include files from the folder above its own.
        top = project.parent if kind == "sphinx" else project
        root = Path(shutil.copytree(top, Path(folder, "project"), symlinks=True), project.relative_to(top))
        command, pages = GENERATORS[kind]
        out = root / "built"
        paths = [path for path in sorted((root / pages).rglob("*")) if path.suffix in FORMS and not path.is_symlink()]
        texts = {path: path.read_text() for path in paths if path.name != "SUMMARY.md"}  # mdBook would add the pages
        typos, links = plant_typos(texts, generator), plant_links(texts, kind, generator)
        lines = {}
        for path, text in texts.items():
            for mark in re.finditer("\0(.+?)\0", text):
                lines[mark[1]] = str(path), text.count("\n", 0, mark.start()) + 1
            path.write_text(re.sub("\0.+?\0", "", text))
        unique = {word: path for word, (path, _) in typos.items()} | plant_in_layout(root, kind)
        lines |= {word: line_with(path, word) for word, path in unique.items()}
        subprocess.run(command.format(out=out).split(), cwd=root, check=True)

        options = {"base_url": ORIGIN, "skip_external": True, "source": Path(folder, "project")}
        results, suggested = {}, set()  # for each planted link, what each of its rows got
        for row in linkaudit.audit(out, **options).broken:
            words = re.findall(r"[\w-]+", row.href)
            page = out / unquote(urlsplit(row.source_url).path)[1:]
            on_page = re.findall(r"plant\d+x", (page / "index.html" if page.is_dir() else page).read_text())
            planted = [word for word in words if word in unique] or [one for one in on_page if links[one][1] in words]
            if planted:
                found = (row.source_file, row.source_line)
                word = next((word for word in planted if lines[word] == found), planted[0])
                result = "right" if lines[word] == found else "wrong" if row.source_file else "no line"
                if show_misses and result not in {"right", *results.get(word, ())}:
                    print(" ", result, row.source_url, row.href, repr(row.link_text), found, "not", lines[word])
                results.setdefault(word, set()).add(result)
                suggested |= {word} if row.suggestion else set()
        # A link in a template has a row for each page. It counts once, by the worst of them.
        counts.update(next(one for one in ("wrong", "no line", "right") if one in got) for got in results.values())

        linkaudit.audit(out, fix=True, unsafe_fixes=True, **options)
        for word in typos.keys() & results.keys():
            (path, right), number = typos[word], lines[word][1]
            before = re.sub("\0.+?\0", "", texts[path]).split("\n")[number - 1]
            after = path.read_text().split("\n")[number - 1]
            was, now = (re.findall(r"[\w-]+", line) for line in (before, after))
            result = "left" if word in now else "restored" if now.count(right) > was.count(right) else "changed"
            counts.update(["typos", f"typos {result}", *["typos suggested"] * (word in suggested)])
            if show_misses and result != "restored":
                print(" ", result, path.name, word, "for", right, "suggested:", word in suggested, after[:200])
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="+", metavar="GENERATOR:FOLDER")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--misses", action="store_true", help="print each link that is not right")
    arguments = parser.parse_args()
    total = Counter()
    for project in arguments.projects:
        kind, _, folder = project.partition(":")
        counts = measure(kind, Path(folder).resolve(), random.Random(arguments.seed), arguments.misses)
        print(project, dict(sorted(counts.items())))
        total += counts
    print("all", dict(sorted(total.items())))


if __name__ == "__main__":
    main()
