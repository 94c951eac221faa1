"""`linkaudit ignore URL --reason TEXT`"""

import codecs
import sys
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from linkaudit.core.errors import Exit, UsageError, using
from linkaudit.options.loading import DEFAULT_CONFIG, normal_keys, read_toml, validated
from linkaudit.reports.terminal.console import Console


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("url", metavar="URL", help="A link's target, a path, a folder that ends in /, or a regex.")
    parser.add_argument("--reason", metavar="TEXT", required=True, help="Why. The reports show it.")
    parser.add_argument("--until", metavar="DATE", help="The last day, such as 2030-12-31.")
    parser.add_argument("--on", metavar="PAGE", action="append", help="Only on this page.")
    parser.add_argument("--config", metavar="FILE", help="The TOML file. Default: ./linkaudit.toml.")


def ignore(config: str = str(DEFAULT_CONFIG), **given: Any) -> int:
    """Add an [[ignore]] entry to the TOML file."""
    import tomlkit
    from tomlkit.items import AoT

    (entry,), path = validated({"ignore": [given]}).ignore, Path(config).expanduser()
    if entry.until and entry.until < date.today():
        raise UsageError(f"invalid until: {entry.until} has passed")
    values = {"url": entry.url.text, "reason": entry.reason, "on": given.get("on"), "until": entry.until}
    values, exists = {name: value for name, value in values.items() if value}, path.exists()
    old = validated(normal_keys(read_toml(path)), f"{path}: ").ignore if exists else []
    with using(config, "write to"):
        data = path.read_bytes() if exists else b""
        document = tomlkit.parse(data.decode("utf-8-sig").replace("\r\n", "\n"))
        name = next((key for key in document if "ignore" in normal_keys({key: None})), "ignore")
        tables = document.setdefault(name, tomlkit.aot())
        same = [table for table, one in zip(tables, old, strict=True) if (one.url, one.on) == (entry.url, entry.on)]
        for table in same:
            table.pop("until", None)
            table.update(values)
        if not same:
            tables.append(values)
            if data and isinstance(tables, AoT):
                tables[-1].trivia.indent = "\n"  # a blank line
        text = tomlkit.dumps(document).replace("\n", "\r\n" if b"\r\n" in data else "\n")
        _write_file(path, codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + text.encode())
    done = "Changed the entry in" if same else "Added to" if exists else "Created"
    Console(sys.stdout).line(f"{done} {path}: {entry.url.text} is ignored ({entry.note})")
    return Exit.CLEAN


def _write_file(path: Path, data: bytes) -> None:
    """As a report is written: a full disk leaves the old file, and its links and mode are kept."""
    from linkaudit.reports.feeds.storages import FileStorage

    storage = FileStorage(str(path.resolve()), feed_options={"overwrite": True})
    file = storage.open()
    file.write(data)
    storage.store(file)
