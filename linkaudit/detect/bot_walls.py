"""Bot walls, known by their response headers."""

from collections.abc import Mapping

from linkaudit import data

_SIGNATURES = [(wall["header"].title().encode(), wall) for wall in data.load("vendors")["bot_wall"]]
_ANY_WALL = 999


def bot_wall_in(status: int, headers: Mapping[bytes, str]) -> str | None:
    """A sentence about the wall that gave this response, if one did."""
    if status == _ANY_WALL:
        return "a bot wall answered with status 999"
    for name, wall in _SIGNATURES:
        if (
            name in headers
            and wall.get("value", "") in headers[name].lower()
            and status in wall.get("statuses", [status])
        ):
            return f"a bot wall ({wall['vendor']}) answered in place of the page"
    return None
