"""The public addresses of the repository that a folder is checked out from."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from linkaudit import data
from linkaudit.core import urls
from linkaudit.local.git import git, work_tree_of

_REMOTE = re.compile(r"(?:\w+://)?(?:[^/@]*@)?([\w.-]+\.\w+)(?::\d+(?=/))?[:/]/?([\w.~/-]+?)(?:\.git)?/?")
_USUAL_BRANCHES = ("main", "master")
_MOST_COMMITS_BEHIND = 50  # a checkout that lacks more is an old release, or a branch with other files


class Remote(NamedTuple):
    addresses: list[str]  # of the repository and its upstream, each ending in a slash
    remaps: list[str]  # as the option `remap` has them: the URLs whose files are those of the checkout


def remote_of(folder: Path) -> Remote:
    """From CI's variables and git's remotes."""
    top = work_tree_of(folder)
    config = dict(re.findall(r"(?m)^([\w.]+)=(.*)", git(top, "config", "--local", "--list")))
    remotes = [config[key] for key in ("remote.upstream.url", "remote.origin.url") if key in config]
    workspace, ci_address, branch = _from_ci()
    if ci_address and (workspace == top if workspace and top else not remotes):
        top = top or (workspace if workspace and folder.is_relative_to(workspace) else None)
        remotes.append(ci_address)
    else:
        branch = None
    found = (_REMOTE.fullmatch(remote) for remote in remotes)
    addresses = list(dict.fromkeys(f"https://{one[1].lower()}/{one[2]}/" for one in found if one))
    if not (top and addresses) or config.get("core.sparsecheckout") == "true":
        return Remote(addresses, [])
    prefixes = (prefix for name in _branches(top, branch) for one in addresses for prefix in _prefixes(one, name))
    return Remote(addresses, [f"{prefix}={top}" for prefix in dict.fromkeys(prefixes) if "=" not in prefix])


def _from_ci() -> tuple[Path | None, str | None, str | None]:
    """The job's folder, the repository's address, and the branch that the change will be merged into."""
    get = os.environ.get
    if name := get("GITHUB_REPOSITORY"):
        folder, address = get("GITHUB_WORKSPACE"), f"{get('GITHUB_SERVER_URL', 'https://github.com')}/{name}"
        branch = get("GITHUB_BASE_REF")
        with suppress(OSError, ValueError, LookupError, TypeError):
            event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
            branch = branch or event["repository"]["default_branch"]
    else:
        folder, address = get("CI_PROJECT_DIR"), get("CI_PROJECT_URL", "")
        branch = get("CI_MERGE_REQUEST_TARGET_BRANCH_NAME") or get("CI_DEFAULT_BRANCH")
    return Path(folder).resolve() if folder else None, address, branch


def _branches(top: Path, named: str | None) -> list[str]:
    """Those that the checkout stands for. Without a sign of which is the default, both usual names do."""
    if git(top, "symbolic-ref", "--short", "HEAD").strip() == "gh-pages":
        return []
    default = git(top, "symbolic-ref", "refs/remotes/origin/HEAD").strip().removeprefix("refs/remotes/origin/")
    names = [named or default] if named or default else _USUAL_BRANCHES
    count = ("rev-list", "--count", f"--max-count={_MOST_COMMITS_BEHIND + 1}")
    behind = {name: git(top, *count, f"HEAD..refs/remotes/origin/{name}", "--") for name in names}
    known = [name for name in names if behind[name]][:1] or names
    return [name for name in known if int(behind[name] or 0) <= _MOST_COMMITS_BEHIND]


def _prefixes(address: str, branch: str) -> list[str]:
    hosts, host = data.load("vendors")["code_hosts"], urls.host_of(address)
    paths = next(paths for name, paths in hosts.items() if re.search(name, host))
    prefixes = [f"{address}{path.format(branch=branch)}/" for path in paths]
    if host == "github.com":
        raw = f"https://raw.githubusercontent.com{urls.path_of(address)}"
        prefixes += (f"{start}{ref}/" for start in (raw, f"{address}raw/") for ref in (branch, f"refs/heads/{branch}"))
    return prefixes


def tags_in(folder: Path) -> list[str]:
    return git(folder, "for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags").split()
