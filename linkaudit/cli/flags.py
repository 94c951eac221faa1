"""Flags made from the options model."""

import argparse
from collections.abc import Collection
from typing import Any

from linkaudit.options.model import SECTIONS
from linkaudit.options.table import Key, keys_of
from linkaudit.options.values import Choice, ListOf, boolean

_SHORT = {"verbose": "-v", "quiet": "-q", "header": "-H"}
_METAVARS = {
    "URL": ("base_url", "sitemap", "alias", "notify", "report_url"),
    "REGEX": ("include", "exclude", "forbid", "read", "on"),
    "SECONDS": ("timeout", "delay"),
    "DURATION": ("max_time", "cache_external"),
    "N": ("max_pages", "max_depth", "concurrency", "retries", "keep", "max_broken"),
    "FOLDER": ("pages_out", "source"),
    "GLOB": ("exclude_path",),
    "PREFIX=FOLDER": ("remap",),
    "TEXT": ("header", "user_agent"),
    "all|site|new": ("fail_on",),
    "VERDICTS": ("show",),
}


def add_flags(parser: argparse.ArgumentParser, names: Collection[str]) -> None:
    """Values stay text, so that the model alone converts and checks them."""
    for section in SECTIONS:
        group = parser.add_argument_group(section.__doc__)
        for name, key in keys_of(section).items():
            if name in names:
                flags = filter(None, (_SHORT.get(name), f"--{name.replace('_', '-')}"))
                group.add_argument(*flags, help=described(name, key).replace("%", "%%"), **_action_for(name, key))


def described(name: str, key: Key) -> str:
    has_default = key.default not in (None, False, []) and name != "user_agent"
    return f"{key.description} Default: {key.default}." if has_default else key.description


def _action_for(name: str, key: Key) -> dict[str, Any]:
    if key.parse is boolean:
        # The negative form overrides the TOML file.
        return {"action": argparse.BooleanOptionalAction}
    choices = "|".join(key.parse) if isinstance(key.parse, Choice) else None
    metavar = choices or next((word for word, names in _METAVARS.items() if name in names), "FILE")
    return {"action": "append" if isinstance(key.parse, ListOf) else "store", "metavar": metavar}
