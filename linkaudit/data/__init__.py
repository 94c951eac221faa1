"""Word lists, phrases and vendors' signatures."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text(encoding="utf-8"))


def names_in(folder: str) -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in files(__name__).joinpath(folder).iterdir())
