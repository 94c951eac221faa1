"""The `[login]` table: a login form to submit."""

from dataclasses import dataclass
from typing import Any

from linkaudit.options.table import Table, key
from linkaudit.options.values import string, with_variables


def _text(value: Any) -> str:
    """A PIN may be written as a number."""
    return str(value) if type(value) in (int, float) else string(value)


def _fields(value: Any) -> dict[str, str]:
    if not isinstance(value, dict):
        raise ValueError('it must be a table, such as { name = "value" }')
    return {string(name): _text(text) for name, text in value.items()}


@dataclass(frozen=True)
class LoginForm(Table):
    advice = '; the form\'s fields go in fields = { name = "value" }'

    url: str = key(string)  # of the page that holds the form. It may be relative to the start URL
    fields: dict[str, str] = key(_fields, is_secret=True)
    success: str | None = key(_text, None)  # text that the page after the login has

    def values(self) -> dict[str, str]:
        return {name: with_variables(text, f"the login field {name}") for name, text in self.fields.items()}
