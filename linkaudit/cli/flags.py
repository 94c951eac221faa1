"""Flags made from the options model."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, Literal, TypeVar, get_args, get_origin

from cyclopts import Group, Parameter
from pydantic.fields import FieldInfo

from linkaudit.options.model import SECTIONS

F = TypeVar("F", bound=Callable[..., Any])

_GROUPS = {section: Group(section.__doc__ or "", sort_key=order) for order, section in enumerate(SECTIONS, 1)}
_SHORT = {"verbose": "-v", "quiet": "-q", "header": "-H"}
_METAVARS = {
    "URL": ("url", "base_url", "sitemap", "alias"),
    "REGEX": ("include", "exclude", "forbid"),
    "SECONDS": ("timeout", "delay"),
    "DURATION": ("max_time", "cache_external"),
    "N": ("max_pages", "max_depth", "concurrency", "keep", "max_broken"),
    "FOLDER": ("pages_out",),
    "TEXT": ("header", "user_agent", "show"),
}


def with_flags(names: Collection[str] | None = None, without: Collection[str] = ()) -> Callable[[F], F]:
    """Give a command that takes `**options` a flag for each of those options.

    Values stay text, and only those that were typed are passed, so that the model alone converts and checks them.
    """

    def decorate(command: F) -> F:
        own = [p for p in inspect.signature(command, eval_str=True).parameters.values() if p.kind != p.VAR_KEYWORD]
        flags = [
            _flag(name, field, group)
            for section, group in _GROUPS.items()
            for name, field in section.model_fields.items()
            if (names is None or name in names) and name not in without and all(p.name != name for p in own)
        ]
        parameters = [*own, *flags]
        command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return decorate


def _flag(name: str, field: FieldInfo, group: Group) -> inspect.Parameter:
    is_switch = bool in (field.annotation, *get_args(field.annotation))
    kind: Any = bool if is_switch else list[str] if get_origin(field.annotation) is list else str
    choices = "|".join(get_args(field.annotation)) if get_origin(field.annotation) is Literal else None
    has_default = field.default not in (None, False, []) and name != "user_agent"
    parameter = Parameter(
        name=f"--{name.replace('_', '-')}",
        alias=_SHORT.get(name),
        help=f"{field.description} Default: {field.default}." if has_default else field.description,
        group=group,
        negative=None if is_switch and field.default is None else (),
        show_default=False,
        json_list=False,
        allow_leading_hyphen=name.endswith("_out"),
        metavar=None if is_switch else choices or next((m for m, names in _METAVARS.items() if name in names), "FILE"),
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, parameter]
    )
