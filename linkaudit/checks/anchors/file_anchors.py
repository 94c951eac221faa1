"""Whether a fragment names something in a repository's file, as a code host shows it."""

import re
from collections.abc import Collection
from urllib.parse import unquote

from linkaudit.checks import verdicts
from linkaudit.checks.anchors import fragments
from linkaudit.core.models import Outcome, Reason, Verdict
from linkaudit.core.text import counted
from linkaudit.local.repository import BUILD_ADDS_ANCHORS, BUILD_MAY_ADD, BUILT, LINE_COUNT
from linkaudit.local.routes import NEEDS_BUILD

_LINES = re.compile(r"L(\d{1,12})(?:C\d+)?(?:-L?(\d{1,12})(?:C\d+)?)?")


def line_count_in(anchors: Collection[str] | None) -> int | None:
    """None unless these are the anchors of a repository's file."""
    return next((int(one[len(LINE_COUNT) :]) for one in anchors or () if re.fullmatch(rf"{LINE_COUNT}\d+", one)), None)


def missing(name: str, anchors: Collection[str], line_count: int, is_markdown: bool) -> Outcome | None:
    """Of other files than Markdown, only the lines are known."""
    if lines := _LINES.fullmatch(name):
        error = f"the file has only {counted(line_count, 'line')}"
        is_past_end = max(int(number) for number in lines.groups() if number) > line_count
        return Outcome(Verdict.BROKEN, Reason.MISSING_FRAGMENT, error) if is_past_end else None
    # GitHub prefixes every id. Its script looks for the fragment as it is, and then in lower case.
    plain = name.removeprefix("user-content-")
    spellings = [plain] if BUILT in anchors else [plain, unquote(plain).lower()]
    if not is_markdown or plain == "readme" or fragments.is_present_with_prefix(name, anchors):
        return None
    if any(fragments.is_present(one, anchors) for one in spellings):
        return None
    if BUILD_ADDS_ANCHORS in anchors or BUILD_MAY_ADD + name in anchors:
        return verdicts.failure_outcome(NEEDS_BUILD)
    return verdicts.missing_anchor(name, anchors, None, on_site=True)
