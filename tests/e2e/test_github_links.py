"""Links to GitHub, which limits how many of its pages we may request."""

import pytest
from support.github import TOKEN, GitHub

ALL = "broken,unverified,warning"
TOOL = "https://github.com/acme/tool"
FILES = {"README.md": "# Tool\n## Install\n", "src/a b.py": "one\ntwo\n", 'odd"name.md': "# Odd\n"}
FILES |= {f"docs/{number}.md": f"# Page {number}\n" for number in range(120)}
MANY = [f"{TOOL}/blob/main/docs/{number}.md" for number in range(120)]
DEAD = [f"{TOOL}/blob/main/lost.md", f"{TOOL}/issues/900", f"{TOOL}/tree/main/lost", f"{TOOL}/blob/old/README.md"]
DEAD += ["https://github.com/acme/gone", "https://github.com/acme/secret/blob/main/README.md"]
ANCHORS = [f"{TOOL}/blob/main/README.md#nope", f"{TOOL}/blob/main/src/a%20b.py#L3"]
LIVE = [f"{TOOL}/blob/main/README.md#install", f"{TOOL}/blob/v1.0/src/a%20b.py#L1-L2", f"{TOOL}/issues/7"]
LIVE += [f"{TOOL}/blob/main/odd%22name.md", f"{TOOL}/tree/main/src/", f"{TOOL}/releases/tag/v1.0"]
LIVE += ["https://github.com/acme/behind-sso"]
EXPECTED = dict.fromkeys(DEAD, ("broken", "http_status")) | dict.fromkeys(ANCHORS, ("warning", "missing_fragment"))


def test_with_a_token_the_api_decides_many_links_at_once(site, audit, internet):
    github, renamed = GitHub(internet, FILES, file_pages=6), "https://github.com/acme/old-name/issues/3"
    site.page("/", *MANY, *DEAD, *ANCHORS, *LIVE, renamed, f"{TOOL}#install", f"{TOOL}#readme")
    run = audit(env=internet.env | {"GITHUB_TOKEN": TOKEN}, show=ALL, db="site.db", verbose=True)
    assert run.found() == EXPECTED | {renamed: ("warning", "permanent_redirect")}
    assert run.found("suggestion")[renamed] == f"{TOOL}/issues/3"
    assert (github.api.paths().count("/graphql") <= 4, github.raw.seen) == (True, [])
    elsewhere = [*site.seen, *github.pages.seen]
    assert TOKEN not in f"{elsewhere}{run.text}{(audit.folder / 'site.db').read_bytes()}"


@pytest.mark.parametrize(
    "env", [{}, {"GITHUB_TOKEN": "expired"}, {"GITHUB_TOKEN": TOKEN, "GITHUB_SERVER_URL": "https://git.stub"}]
)
def test_without_one_raw_files_stand_in_for_their_pages(site, audit, internet, env):
    github = GitHub(internet, FILES, file_pages=12)
    site.page("/", *MANY[:30], *DEAD, *ANCHORS, *LIVE)
    assert audit(env=internet.env | env, show=ALL).found() == EXPECTED
    assert TOKEN not in str(github.api.seen)


def test_a_limit_on_file_pages_stops_no_other_link_and_each_audit_goes_on_where_the_last_stopped(site, audit, internet):
    github = GitHub(internet, FILES)
    site.page("/", *MANY[:24], DEAD[1], "/more")
    site.page("/more", DEAD[0])
    unchecked, broken = {*MANY[:24], DEAD[0]}, set()
    for _ in range(3):
        github.file_pages = 11
        # One at a time, or later requests could use up the limit while a connection is being opened for an earlier one.
        found = audit(env=internet.env, db="site.db", exclude="raw.githubusercontent", concurrency=1).found("reason")
        unchecked &= {url for url, reason in found.items() if reason == "rate_limited"}
        broken = {url for url, reason in found.items() if reason == "http_status"}
        assert DEAD[1] in broken
    assert (unchecked, broken) == (set(), set(DEAD[:2]))
