"""Flags made from the options model."""

import argparse
from collections.abc import Collection
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from linkaudit.core.options.model import SECTIONS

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
        for name, field in section.model_fields.items():
            if name in names:
                flags = filter(None, (_SHORT.get(name), f"--{name.replace('_', '-')}"))
                group.add_argument(*flags, help=described(name, field).replace("%", "%%"), **_action_for(name, field))


def described(name: str, field: FieldInfo) -> str:
    has_default = field.default not in (None, False, []) and name != "user_agent"
    return f"{field.description} Default: {field.default}." if has_default else str(field.description)


def _action_for(name: str, field: FieldInfo) -> dict[str, Any]:
    annotation = field.annotation
    if bool in (annotation, *get_args(annotation)):
        # The negative form overrides the TOML file.
        return {"action": argparse.BooleanOptionalAction}
    choices = "|".join(get_args(annotation)) if get_origin(annotation) is Literal else None
    metavar = choices or next((word for word, names in _METAVARS.items() if name in names), "FILE")
    return {"action": "append" if get_origin(annotation) is list else "store", "metavar": metavar}
