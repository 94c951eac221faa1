"""Deciding links to GitHub without its pages, which have a strict rate limit.

With a token its GraphQL API is asked, and otherwise its server of raw files. A link that they don't settle is requested
as any other, so a private repository gets the 404 that a visitor gets.
"""

import asyncio
import json
import os
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple
from urllib.parse import quote, unquote

from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import Document, FetchResult, FileFeatures
from linkaudit.core.text import line_count_of, text_of
from linkaudit.crawl.job import Job
from linkaudit.crawl.part import CrawlPart
from linkaudit.local.folder import is_document, is_markdown

API = "https://api.github.com/"
_RAW = "https://raw.githubusercontent.com/"
_LINKS_PER_QUERY = 100
_GATHERING_SECONDS = 0.1
_REF = r"(?P<ref>(?:refs/(?:heads|tags)/)?[\w.@+-]+)"
_REPOSITORY = r"(?P<owner>[\w-]+)/(?P<name>[\w.-]+)"
_LINK = re.compile(
    rf"https://github\.com/{_REPOSITORY}(?:/(?:issues|pull)/(?P<number>\d{{1,9}})(?:/files|/commits)?"
    rf"|/commit/(?P<commit>[\da-f]{{7,40}})|/releases/tag/(?P<tag>[\w.@+-]+)"
    rf"|/(?P<kind>blob|tree)/{_REF}(?P<path>(?:/[^/?]+)*))?/?(?P<query>\?.*)?",
    re.A,
)
_FILE = re.compile(rf"https://(?:github\.com|raw\.githubusercontent\.com)/{_REPOSITORY}/(?:(blob|tree|raw)/)?{_REF}/")


def may_decide(url: str, need: int) -> bool:
    return not need & (Need.FROM_ITS_HOST | Markup.LOAD) and _LINK.fullmatch(url) is not None


class _Link(NamedTuple):
    job: Job
    parts: re.Match[str]

    @property
    def path(self) -> str:
        return unquote(self.parts["path"] or "")[1:]

    @property
    def text_path(self) -> str | None:
        """The file whose headings or lines are the anchors of the page, if we can tell them from its text."""
        parts, path = self.parts, self.path
        if parts["number"] or parts["commit"] or parts["tag"] or parts["query"] not in (None, "?plain=1"):
            return None
        if parts["kind"] != "blob":
            return f"{path}/README.md".lstrip("/")
        is_rendered = is_document(path) or path.lower().endswith((".org", ".pod", ".rdoc", ".textile", ".wiki"))
        return path if is_markdown(path) or not is_rendered else None

    def found(self, text: str | None = None) -> FetchResult | None:
        result = FetchResult("GET", 200, "text/html", served=self.job.need)
        if not self.job.need & Need.ANCHORS:
            return result
        if text is None or self.text_path is None:
            return None
        if not is_markdown(self.text_path):
            return result._replace(document=Document("file", anchors=[], file=FileFeatures(line_count_of(text))))
        from linkaudit.parsers.markdown.gfm import read_markdown

        return result._replace(document=replace(read_markdown(text), links=[]))

    def query(self) -> str:
        """GraphQL's strings are written as JSON's."""
        parts, ref = self.parts, self.parts["commit"] or self.parts["ref"] or "HEAD"
        if parts["number"]:
            fields = f"item: issueOrPullRequest(number: {int(parts['number'])}) {{ __typename }}"
        elif parts["tag"]:
            fields = f"item: ref(qualifiedName: {json.dumps('refs/tags/' + parts['tag'])}) {{ __typename }}"
        else:
            item = f"{ref}:{self.path}" if self.path else ref
            fields = f"item: {_object(item, '__typename')} commit: {_object(ref, '__typename')}"
        if self.job.need & Need.ANCHORS and self.text_path:
            fields += f" file: {_object(f'{ref}:{self.text_path}', '... on Blob { text isTruncated }')}"
        return f'repository(owner: "{parts["owner"]}", name: "{parts["name"]}") {{ isPrivate nameWithOwner {fields} }}'

    def result_from(self, repository: dict[str, Any] | None) -> FetchResult | None:
        if not repository or repository["isPrivate"]:
            return None
        name, old = repository["nameWithOwner"], f"{self.parts['owner']}/{self.parts['name']}"
        if name.lower() != old.lower():
            return FetchResult("GET", 301, location=self.job.url.replace(f".com/{old}", f".com/{name}", 1))
        if repository["item"]:
            file = repository.get("file") or {}
            return self.found(None if file.get("isTruncated") else file.get("text"))
        # GitHub redirects from a renamed branch and a transferred issue, and shows a submodule, but the API has none.
        is_file = self.parts["kind"] == "blob" and "." in self.path.rpartition("/")[2]
        return FetchResult("GET", 404) if is_file and repository["commit"] else None


def _object(expression: str, fields: str) -> str:
    return f"object(expression: {json.dumps(expression, ensure_ascii=False)}) {{ {fields} }}"


def _token() -> str:
    """The runners of GitHub Enterprise Server and of Gitea have tokens of their own under this name."""
    token, server = os.environ.get("GITHUB_TOKEN", "").strip(), os.environ.get("GITHUB_SERVER_URL")
    return token if server in (None, "", "https://github.com") and re.fullmatch(r"[!-~]+", token) else ""


class GitHub(CrawlPart):
    def _set_up(self) -> None:
        self._headers = {"Authorization": f"Bearer {_token()}"} if _token() and self.crawl.filter.allows(API) else {}
        self._has_raw_files = self.crawl.filter.allows(_RAW)
        self._waiting: list[_Link] = []

    def check(self, job: Job) -> None:
        """For a link that passes `may_decide`."""
        parts = _LINK.fullmatch(job.url)
        assert parts
        self._waiting.append(_Link(job, parts))
        if len(self._waiting) % _LINKS_PER_QUERY == 1:
            self.crawl.tasks.start(self._check_waiting())

    async def _check_waiting(self) -> None:
        await asyncio.sleep(_GATHERING_SECONDS if self._headers else 0)
        links, self._waiting = self._waiting[:_LINKS_PER_QUERY], self._waiting[_LINKS_PER_QUERY:]
        if links and self._headers and (results := await self._ask_api(links)):
            for link, result in zip(links, results, strict=True):
                self._decide(link.job, result)
        else:
            await asyncio.gather(*map(self._ask_for_raw_file, links))

    async def _ask_api(self, links: list[_Link]) -> list[FetchResult | None] | None:
        query = " ".join(f"link{number}: {link.query()}" for number, link in enumerate(links))
        body, headers = json.dumps({"query": f"{{ {query} }}"}), self._headers | {"Content-Type": "application/json"}
        reply = await self.crawl.internal.post(f"{API}graphql", headers, body.encode())
        with suppress(ValueError, LookupError, TypeError):
            answer = json.loads(reply.response.body)
            # A field that failed is null, as is one that doesn't exist.
            failed = {error["path"][0] for error in answer.get("errors", ()) if error.get("type") != "NOT_FOUND"}
            repositories = (None if f"link{n}" in failed else answer["data"][f"link{n}"] for n in range(len(links)))
            return list(map(_Link.result_from, links, repositories))
        if (reply.result.status or 0) < 500:  # the token is refused or used up. A 502 is one query that took too long
            self._headers = {}
        return None

    async def _ask_for_raw_file(self, link: _Link) -> None:
        parts, result = link.parts, None
        if self._has_raw_files and parts["kind"] == "blob":
            url = f"{_RAW}{parts['owner']}/{parts['name']}/{parts['ref']}{parts['path']}"
            reply = await self.crawl.internal.get(url, Need.BODY if link.job.need & Need.ANCHORS else Need.STATUS)
            self._has_raw_files &= not reply.result.failure
            if reply.result.status == 200 and not reply.result.failure:
                result = link.found(text_of(reply.response.body))
        self._decide(link.job, result)

    def _decide(self, job: Job, result: FetchResult | None) -> None:
        """With no result, the link is requested after all."""
        if result:
            self.crawl.save(job, result)
        else:
            self.crawl.frontier.requeue(self.crawl.frontier.loaded(job.target_id), add=Need.FROM_ITS_HOST)

    async def files_at(self, folder: str) -> list[str]:
        """The URLs of all files or folders under what `ref_of` returned."""
        parts = _FILE.match(folder)
        assert parts
        url = f"{API}repos/{parts['owner']}/{parts['name']}/git/trees/{parts['ref']}?recursive=1"
        with suppress(ValueError, LookupError, TypeError):
            reply = await self.crawl.internal.follow(url, Need.BODY, headers=self._headers)
            entries, kind = json.loads(reply.response.body)["tree"], "tree" if parts[3] == "tree" else "blob"
            return [folder + quote(entry["path"]) for entry in entries if entry["type"] == kind]
        return []


def ref_of(url: str) -> str | None:
    """The URL up to its branch, tag or commit, if it names a file or a folder."""
    parts = _FILE.match(url)
    return parts[0] if parts and (parts[3] or url.startswith(_RAW)) else None
