"""The `[login]` table: a login form to submit."""

from typing import Annotated

from pydantic import ConfigDict, Field

from linkaudit.core.options.values import FromJson, Table, with_variables


class LoginForm(Table):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    url: str = Field(min_length=1)  # of the page that holds the form. It may be relative to the start URL
    fields: dict[str, str] = Field(min_length=1, repr=False)
    success: str | None = None  # text that the page after the login has

    def values(self) -> dict[str, str]:
        return {name: with_variables(text, f"the login field {name}") for name, text in self.fields.items()}


Login = Annotated[LoginForm | None, FromJson]
