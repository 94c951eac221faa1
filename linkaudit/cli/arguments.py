"""Parses the command line into a command function and its arguments."""

import argparse
import difflib
import os
from collections.abc import Callable, Collection
from typing import Any, NoReturn

from linkaudit import data
from linkaudit.cli import audit, ignore, schedule
from linkaudit.core.errors import UsageError
from linkaudit.core.text import without_keys
from linkaudit.core.version import __version__
from linkaudit.options.loading import TABLE_LISTS
from linkaudit.options.model import SECTIONS, BuildOptions, Options, ReportOptions, ScopeOptions, SourceOptions
from linkaudit.options.table import Key, keys_of
from linkaudit.options.values import Choice, ListOf, boolean

Command = Callable[..., int]

_COMMANDS: dict[str, Command] = {
    "demo": audit.demo,
    "report": audit.report,
    "diff": audit.diff,
    "recheck": audit.recheck,
    "ignore": ignore.ignore,
    "redirects": audit.redirects,
    "schedule": schedule.schedule,
}
_ALL_FLAGS = keys_of(Options).keys() - {"url", "path", "recheck", "recheck_url", "on"}
_FLAGS = {
    None: _ALL_FLAGS,
    "demo": _ALL_FLAGS - {"base_url", "sitemap", "skip_external", "fix", "source", "notify"},
    "report": {*keys_of(ReportOptions), *keys_of(SourceOptions), *keys_of(BuildOptions), "config"} - {"verbose"},
    "recheck": _ALL_FLAGS - {*keys_of(ScopeOptions), "db"},
}
_ABOUT = "Find the broken links of a site: on which page and line, why, and what to put there instead."
_EXIT_STATUS = "Exit status: 0 nothing is broken, 1 something is, 2 usage, 3 the audit failed,\n130 interrupted."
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


class _Parser(argparse.ArgumentParser):
    def __init__(self, **texts: Any) -> None:
        # Only what was typed is passed on, so that the TOML file can supply the rest.
        super().__init__(
            argument_default=argparse.SUPPRESS,
            allow_abbrev=False,
            formatter_class=lambda prog: argparse.RawDescriptionHelpFormatter(prog, max_help_position=32),
            **texts,
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def parse(argv: list[str]) -> tuple[Command, dict[str, Any]]:
    name = argv[0] if argv and argv[0] in _COMMANDS else None
    parser = _command_parser(name) if name else _audit_parser()
    if name in (None, "recheck"):
        about = "Show Scrapy's log from this level: DEBUG, INFO or WARNING."
        parser.add_argument("--log-level", metavar="LEVEL", help=about)
    add_flags(parser, _FLAGS.get(name, ()))
    namespace, unknown = parser.parse_known_args(argv[1:] if name else argv)
    if flag := next((word.partition("=")[0] for word in unknown if word.startswith("-")), None):
        raise UsageError(f"unknown option {flag}{_advice_for(flag, _FLAGS.get(name, ()))}")
    has_secret = hasattr(namespace, "header") or hasattr(namespace, "notify")
    if name is None:
        # Paths may come after options. After a secret, a word that is no path may be its second half.
        namespace.start, unknown = [*getattr(namespace, "start", ()), *unknown], []
        if has_secret:
            unknown = [word for word in namespace.start[1:] if not os.path.exists(word)]  # noqa: PTH110
    if unknown:
        word = "" if has_secret else f": {without_keys(unknown[0])}"
        parser.error(f"unexpected argument{word}. Give one site at a time, and quote a value that has spaces")
    return _COMMANDS[name] if name else audit.audit, vars(namespace)


def _advice_for(flag: str, names: Collection[str]) -> str:
    if flag.lstrip("-") in TABLE_LISTS:
        return f"; write [[{flag.lstrip('-')}]] tables in linkaudit.toml"
    flags = [f"--{name.replace('_', '-')}" for name in names]
    ours = data.load("flags").get(flag)
    near = [ours] if ours in flags else difflib.get_close_matches(flag, flags, 1)
    return f"; did you mean {near[0]}?" if near else ""


def _audit_parser() -> _Parser:
    commands = "\n".join(f"  {name:11}{command.__doc__}" for name, command in _COMMANDS.items())
    forms = ("URL [options]", "FILE|FOLDER ... [options]", "--sitemap URL [options]", "COMMAND ...")
    parser = _Parser(
        prog="linkaudit",
        usage="\n       ".join(f"%(prog)s {form}" for form in forms),
        description=f"{_ABOUT}\n\ncommands:\n{commands}",
        epilog=_EXIT_STATUS,
    )
    about = "A URL, a bare host name (https) or a built site's folder; or Markdown files and folders."
    parser.add_argument("start", nargs="*", metavar="URL|PATH", help=about)
    parser.add_argument("--url", help=argparse.SUPPRESS)
    parser.add_argument("--version", action="version", version=__version__)
    return parser


def _command_parser(name: str) -> _Parser:
    operand = {"demo": "", "schedule": " SITES", "ignore": " URL --reason TEXT", "recheck": " DB [URL]"}.get(
        name, " DB"
    )
    usage = f"%(prog)s{operand} [options]"
    parser = _Parser(prog=f"linkaudit {name}", usage=usage, description=_COMMANDS[name].__doc__)
    if name == "schedule":
        schedule.add_arguments(parser)
    elif name == "ignore":
        ignore.add_arguments(parser)
    elif operand:
        parser.add_argument("db", metavar="DB", help="The file that an audit was given as --db.")
    if name == "recheck":
        parser.add_argument("recheck_url", nargs="?", metavar="URL", help="Only this page or target; or its path.")
    if name == "redirects":
        from linkaudit.reports.formats.redirects import FORMATS

        about = "The server that will read the rules."
        parser.add_argument("--format", dest="server", required=True, choices=FORMATS, help=about)
        parser.add_argument("--unsafe-fixes", action="store_true", help="Also use the suggestions that are guesses.")
    return parser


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
