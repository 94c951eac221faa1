"""`linkaudit ignore URL --reason TEXT`"""

import codecs
import sys
from datetime import date
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT

from linkaudit.core.errors import Exit, UsageError, using
from linkaudit.core.files import replacing
from linkaudit.options import Options
from linkaudit.options.loading import DEFAULT_CONFIG, normal_keys, read_toml
from linkaudit.options.table import within
from linkaudit.reports.terminal.console import Console


def ignore(config: str = str(DEFAULT_CONFIG), **given: Any) -> int:
    (entry,), path = Options.parse({"ignore": [given]}).ignore, Path(config).expanduser()
    if entry.until and entry.until < date.today():
        raise UsageError(f"invalid until: {entry.until} has passed")
    values = {"url": entry.url.text, "reason": entry.reason, "on": given.get("on"), "until": entry.until}
    values, exists = {name: value for name, value in values.items() if value}, path.exists()
    options = normal_keys(read_toml(path)) if exists else {}
    with within(path):
        old = Options.parse(options).ignore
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
        with replacing(path) as file:
            file.write(codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + text.encode())
    done = "Changed the entry in" if same else "Added to" if exists else "Created"
    Console(sys.stdout).line(f"{done} {path}: {entry.url.text} is ignored ({entry.note})")
    return Exit.CLEAN
