"""A stand-in for GitHub's pages, raw files and APIs, after docs.github.com."""

import json
import re
from urllib.parse import unquote

import graphql

from support.web import Say, html

SCHEMA = graphql.build_schema("""
    type Query { repository(owner: String!, name: String!): Repository }
    type Repository {
        isPrivate: Boolean!
        nameWithOwner: String!
        object(expression: String): GitObject
        issueOrPullRequest(number: Int!): IssueOrPullRequest
        ref(qualifiedName: String!): Ref
    }
    interface GitObject { id: ID }
    type Blob implements GitObject { id: ID, text: String, isTruncated: Boolean! }
    type Tree implements GitObject { id: ID }
    type Commit implements GitObject { id: ID }
    type Issue { id: ID }
    type Ref { id: ID }
    union IssueOrPullRequest = Issue
""")
TOKEN = "ghp_token0123"


class GitHub:
    """Every repository has the branch main, the tag v1.0, issues 1 to 500, and `files`."""

    def __init__(self, internet, files, file_pages=20):
        self.files, self.file_pages = files, file_pages  # how many more of them are served
        self.pages, self.api, self.raw = map(
            internet.secure, ("github.com", "api.github.com", "raw.githubusercontent.com")
        )
        self.pages.otherwise, self.api.otherwise, self.raw.otherwise = self._page, self._api, self._raw
        self.schema = SCHEMA

    def _object(self, ref, path):
        if ref not in ("main", "HEAD", "v1.0"):
            return None
        if path in self.files:
            return {"__typename": "Blob", "text": self.files[path], "isTruncated": False}
        is_folder = any(name.startswith(f"{path}/") for name in self.files)
        return {"__typename": "Tree" if path else "Commit"} if is_folder or not path else None

    def _page(self, seen):
        name, kind, ref, path = re.match(r"/[^/]+/?([^/]*)/?([^/]*)/?([^/]*)/?(.*)", unquote(seen.path)).groups()
        exists = not kind or (kind in ("issues", "pull") and int(ref or 1) <= 500) or "v1.0" in (ref[-4:], path)
        if kind in ("blob", "tree"):
            self.file_pages -= 1
            if self.file_pages < 0:
                return Say(429, headers={"Retry-After": 600})
            exists = self._object(ref, path.rstrip("/"))
        return Say(body=html("Words. " * 3000, seen.path)) if exists and name not in ("gone", "secret") else Say(404)

    def _raw(self, seen):
        _, _, name, ref, path = unquote(seen.path).split("/", 4)
        text = (self._object(ref, path) or {}).get("text")
        return Say(404) if text is None or name in ("gone", "secret") else Say(body=text, type="text/plain")

    def _api(self, seen):
        if "/git/trees/" in seen.path:
            answer = {"tree": [{"path": path, "type": "blob"} for path in self.files]}
        elif seen.headers.get("authorization") != f"Bearer {TOKEN}":
            return Say(401, '{"message": "Bad credentials"}', "application/json")
        else:
            root = {"repository": self._repository}
            answer = graphql.graphql_sync(self.schema, json.loads(seen.body)["query"], root).formatted
            for error in answer.get("errors", ()):
                error["type"] = error["message"]
        return Say(body=json.dumps(answer), type="application/json; charset=utf-8")

    def _repository(self, _, owner, name, **__):
        def issue(_, number):
            return {"__typename": "Issue"} if number <= 500 else LookupError("NOT_FOUND")

        if name in ("gone", "behind-sso"):
            return LookupError("NOT_FOUND" if name == "gone" else "FORBIDDEN")
        return {
            "isPrivate": name == "secret",
            "nameWithOwner": f"{owner}/{name.replace('old-name', 'tool')}",
            "object": lambda _, expression: self._object(*expression.partition(":")[::2]),
            "issueOrPullRequest": issue,
            "ref": lambda _, **given: {} if given["qualifiedName"] == "refs/tags/v1.0" else None,
        }
