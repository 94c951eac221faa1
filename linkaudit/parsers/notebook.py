"""The Markdown of a Jupyter notebook."""

import json
import re


def markdown_in(text: str) -> str | None:
    """Each line is where it is in a file that Jupyter wrote. None if the text is no notebook."""
    keys, decode = re.finditer(r'"source"\s*:\s*(?=[\["])', text), json.JSONDecoder().raw_decode
    markdown, position, ahead = [], 0, 0
    try:
        notebook = json.loads(text.strip() or '{"cells": []}')
        for cell in (cell for sheet in notebook.get("worksheets", [notebook]) for cell in sheet["cells"]):
            if cell["cell_type"] in ("markdown", "heading"):
                start = next(key.end() for key in keys if decode(text, key.end())[0] == cell["source"]) + 2
                gap = max(text.count("\n", position, position := start + 1) - ahead, 2)
                markdown += ["\n" * gap, "# " * (cell["cell_type"] == "heading"), source := "".join(cell["source"])]
                ahead = source.count("\n")
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration, RecursionError):
        return None
    return "".join(markdown) + "\n" * (text.count("\n", position) - ahead)


def jupyter_anchors(markdown: str) -> list[str]:
    """They keep a heading's case and punctuation."""
    return [re.sub("[`*]", "", one).replace(" ", "-") for one in re.findall(r"(?m)^#+[ \t]*+(.*\S)", markdown)]
