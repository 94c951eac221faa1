"""`[[owner]]` tables: who is told about the links on which pages."""

from typing import Annotated

from pydantic import AliasChoices, Field

from linkaudit.core.options.ignore import search_url
from linkaudit.core.options.values import FromJson, NotifyUrls, Patterns, Table


class Owner(Table):
    on: Patterns = Field(min_length=1, validation_alias=AliasChoices("on", "pattern", "pages"))
    notify: NotifyUrls = Field(min_length=1, exclude=True, repr=False)
    name: str | None = None

    def has(self, page: str) -> bool:
        return any(search_url(pattern, page) for pattern in self.on)

    @property
    def label(self) -> str:
        return self.name or ", ".join(pattern.pattern for pattern in self.on)


Owners = Annotated[list[Owner], FromJson]
