"""Parses the command line into a command function and its arguments, by data/help.toml."""

import argparse
import difflib
import os
from collections.abc import Callable, Collection
from functools import partial
from pkgutil import resolve_name
from typing import Any, NoReturn

from linkaudit import data
from linkaudit.core.errors import UsageError
from linkaudit.core.text import without_keys
from linkaudit.core.version import __version__
from linkaudit.options.loading import TABLE_LISTS
from linkaudit.options.model import Options
from linkaudit.options.table import keys_of
from linkaudit.options.values import ListOf, boolean

_HELP = data.load("help")
_COMMANDS = [name for name in _HELP["commands"] if name != "audit"]
_KEYS = keys_of(Options)


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str) -> None:
        command = _HELP["commands"][name]
        super().__init__(
            prog="linkaudit" if name == "audit" else f"linkaudit {name}",
            argument_default=argparse.SUPPRESS,  # so that the TOML file can supply what was not typed
            allow_abbrev=False,
            formatter_class=partial(argparse.RawDescriptionHelpFormatter, max_help_position=32),
            **{text: command.get(text) for text in ("usage", "description", "epilog")},
        )
        if name == "audit":
            commands = (f"  {one:11}{_HELP['commands'][one]['description']}" for one in _COMMANDS)
            self.description = "\n".join([command["description"], "", "commands:", *commands])
            self.add_argument("--url", help=argparse.SUPPRESS)
            self.add_argument("--version", action="version", version=__version__)
        for argument, settings in command.get("arguments", {}).items():
            self.add_argument(argument, **settings)
        self.flags: list[str] = []
        for section in map(_HELP["sections"].get, command.get("sections", ())):
            group = self.add_argument_group(section["title"])
            for option, texts in section["options"].items():
                if option not in command["without"]:
                    self.flags.append(flag := f"--{option.replace('_', '-')}")
                    group.add_argument(*filter(None, (texts.get("short"), flag)), **_settings_of(option, texts))

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def parse(argv: list[str]) -> tuple[Callable[..., int], dict[str, Any]]:
    name = argv[0] if argv and argv[0] in _COMMANDS else None
    parser = _Parser(name or "audit")
    namespace, unknown = parser.parse_known_args(argv[1:] if name else argv)
    if flag := next((word.partition("=")[0] for word in unknown if word.startswith("-")), None):
        raise UsageError(f"unknown option {flag}{_advice_for(flag, parser.flags)}")
    has_secret = hasattr(namespace, "header") or hasattr(namespace, "notify")
    if name is None:
        # Paths may come after options. After a secret, a word that is no path may be its second half.
        namespace.start, unknown = [*getattr(namespace, "start", ()), *unknown], []
        if has_secret:
            unknown = [word for word in namespace.start[1:] if not os.path.exists(word)]  # noqa: PTH110
    if unknown:
        word = "" if has_secret else f": {without_keys(unknown[0])}"
        parser.error(f"unexpected argument{word}. Give one site at a time, and quote a value that has spaces")
    return resolve_name(_HELP["commands"][name or "audit"]["function"]), vars(namespace)


def _advice_for(flag: str, flags: Collection[str]) -> str:
    if flag.lstrip("-") in TABLE_LISTS:
        return f"; write [[{flag.lstrip('-')}]] tables in linkaudit.toml"
    ours = _HELP["lychee"].get(flag)
    near = [ours] if ours in flags else difflib.get_close_matches(flag, flags, 1)
    return f"; did you mean {near[0]}?" if near else ""


def described(option: str, text: str) -> str:
    default = _KEYS[option].default
    return f"{text} Default: {default}." if default not in (None, False, []) and option != "user_agent" else text


def _settings_of(option: str, texts: dict[str, str]) -> dict[str, Any]:
    """Values stay text, so that the model alone converts and checks them."""
    parse, text = _KEYS[option].parse, described(option, texts["help"]).replace("%", "%%")
    if parse is boolean:
        return {"action": argparse.BooleanOptionalAction, "help": text}  # the negative form overrides the TOML file
    action = "append" if isinstance(parse, ListOf) else "store"
    return {"action": action, "metavar": texts.get("metavar", "FILE"), "help": text}
