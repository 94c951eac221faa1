"""Running the commands as a user does."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from support.forked import Fork

ROOT = Path(__file__).parents[2]
_READ_AT_START = ("PYTHON", "LINKAUDIT_CHROMIUM", "LC_", "TMP")  # variables that need a new interpreter


def environment(**extra):
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    kept = {name: value for name, value in kept.items() if not name.startswith(("GITHUB_", "CI_"))}
    kept.pop("PYTHONDONTWRITEBYTECODE", None)  # or each run would compile the package again
    path = os.pathsep.join(filter(None, [str(ROOT), str(ROOT / "tests"), str(extra.pop("PYTHONPATH", ""))]))
    values = {name: value if isinstance(value, str) else json.dumps(value) for name, value in extra.items()}
    return kept | {"PYTHONPATH": path, "SCRAPY_SETTINGS_MODULE": "support.settings", "PYTHONUTF8": "1"} | values


def flags(options):
    words = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        for one in value if isinstance(value, list) else [value]:
            words += [flag] if one is True else [flag, str(one)]
    return words


@dataclass
class Run:
    status: int
    out: str
    err: str
    rows: list | None = None
    origin: str = ""

    @property
    def text(self):
        return self.out + self.err

    def short(self, url):
        return url.removeprefix(self.origin) if url and url.startswith(self.origin + "/") else url

    def found(self, *fields):
        """By target, with the site's origin left off: verdict and reason, or else the fields named.

        No row may be there twice, and the rows of one target must agree in those fields.
        """
        fields, pairs = fields or ("verdict", "reason"), self.pairs()
        assert len(pairs) == len(set(pairs)), f"duplicate rows among {pairs}"
        values = {self.short(row["target_url"]): tuple(row[field] for field in fields) for row in self.rows}
        differing = [row for row in self.rows if tuple(map(row.get, fields)) != values[self.short(row["target_url"])]]
        assert not differing, f"rows of one target differ: {differing}"
        return {target: value[0] if len(fields) == 1 else value for target, value in values.items()}

    def pairs(self):
        return sorted((self.short(row["source_url"]), self.short(row["target_url"])) for row in self.rows)


class Runner:
    def __init__(self, folder, origin):
        self.folder = folder
        self.origin = origin
        self.report = folder / "report.json"

    def start(self, *words, module="linkaudit", env=None, **popen):
        if not popen and not any(name.startswith(_READ_AT_START) for name in env or ()):
            return Fork(module, list(map(str, words)), self.folder, environment(**env or {}))
        # Under a limit on the size of files, Python would leave cut-off bytecode that breaks every later run.
        command = [sys.executable, *["-B"] * ("preexec_fn" in popen), "-m", module, *map(str, words)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "stdin": subprocess.DEVNULL}
        return subprocess.Popen(command, cwd=self.folder, env=environment(**env or {}), text=True, **pipes | popen)

    def finish(self, process):
        try:
            out, err = process.communicate(timeout=120)
        finally:
            process.kill()
        return self._run(process.returncode, out, err)

    def _run(self, status, out, err):
        assert "Traceback" not in f"{out}{err}", err
        rows = json.loads(self.report.read_text()) if self.report.exists() else None
        return Run(status, out, err, rows, self.origin)

    def command(self, *words, module="linkaudit", env=None, **popen):
        return self.finish(self.start(*words, module=module, env=env, **popen))

    def __call__(self, url=..., *, env=None, **options):
        """`linkaudit URL`, of the site's home page unless told otherwise."""
        start = [] if url is None else [self.origin + "/" if url is ... else url]
        self.report.unlink(missing_ok=True)
        return self.command(*start, *flags({"json_out": self.report, **options}), env=env)

    def scrapy(self, spider, *words, env=None, **arguments):
        pairs = [word for name, value in arguments.items() for word in ("-a", f"{name}={value}")]
        return self.command("crawl", spider, *pairs, *words, module="scrapy", env=env)
