"""A new address in a generator's source, where a route must stay a route and a file's path a path."""

import posixpath
from pathlib import Path
from urllib.parse import quote, unquote

from rapidfuzz.distance import OSA

from linkaudit.core import urls
from linkaudit.core.models import Link
from linkaudit.fix.files import names_a_source
from linkaudit.local.repository import Repository
from linkaudit.local.route_table import route_table
from linkaudit.local.routes import Router


def in_the_same_form(repository: Repository, page_url: str, written: str, url: str) -> str | None:
    """Of the addresses that start and end as the written one does and lead to `url`, the one most like it."""
    page = repository.file_for(page_url)
    if not (page and (generator := repository.generator_of(Path(page).parent))):
        return None
    path = url.removeprefix(repository.home)
    route = route_table(repository.with_excluded, generator).route_of.get(repository.root / unquote(path))
    if route is not None and names_a_source(path) and not names_a_source(written):
        is_index = posixpath.basename(path).lower().startswith(("index.", "_index.", "readme."))
        ending = "/" if is_index else next((one for one in (".html", "/") if written.endswith(one)), "")
        path = quote(route) + ending
    starts = [f"{base}/" for base in ("", *generator.bases)]
    if not written.startswith("/"):
        starts = ["./" * written.startswith("./"), *("../" * count for count in range(1, page_url.count("/")))]
    names, router = path.lstrip("/").split("/"), Router(repository, page, ())
    forms = (start + "/".join(names[first:]) for start in starts for first in range(len(names)))
    routes = ((form, router.route(Link(form, 0, "a"))) for form in forms if form)
    right = [form for form, to in routes if not to.refusal and urls.resolve(to.href, page_url) == url]
    return min(
        right, key=lambda form: (form.count("../") > written.count("../"), OSA.distance(form, written)), default=None
    )
