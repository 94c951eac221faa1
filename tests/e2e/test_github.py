"""Annotations, the job summary and the action's own script."""

import json
import re
import subprocess
import sys

import pytest
import yaml
from junitparser import JUnitXml
from support.programs import write_files
from support.running import ROOT, environment
from support.web import Say, anchors

GITHUB = {"GITHUB_ACTIONS": "true"}
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def commands(text):
    """What GitHub's runner would obey: the name, properties and message of each."""

    def decoded(value, escapes):
        return re.sub(f"%({escapes})", lambda escape: chr(int(escape[1], 16)), value)

    assert "##[" not in text
    found = []
    for name, pairs, message in re.findall(r"^\s*::([\w-]+) ?(.*?)::(.*)", text, re.M):
        properties = dict(decoded(pair, "0D|0A|3A|2C|25").split("=", 1) for pair in pairs.split(",") if pair)
        found.append((name, properties, decoded(message, "0D|0A|25")))
    return found


def test_annotations_name_the_line_from_the_root_of_the_checkout(other, audit):
    odd = "a,b::c%0A.html"
    pages = {"index.html": anchors("/known", "/gone%20x", other.url("/out")), odd: "\n\n" + anchors("/gone%20x")}
    write_files(audit.folder, {f"public/{name}": text for name, text in pages.items()})
    write_files(audit.folder, {"known.csv": "target_url\n/known"})
    env = GITHUB | {"GITHUB_WORKSPACE": str(audit.folder.parent)}
    run = audit("public", baseline="known.csv", fail_on="site", allow_private=True, env=env)
    found = commands(run.out)
    assert [(name, properties["file"], properties["line"]) for name, properties, _ in found] == [
        ("error", f"{audit.folder.name}/public/index.html", "2"),
        ("error", f"{audit.folder.name}/public/{odd}", "3"),
        ("warning", f"{audit.folder.name}/public/index.html", "3"),
    ]
    assert found[0][2] == "/gone%20x: 404 Not Found\non public/index.html:2"
    (audit.folder / ".git").mkdir()
    assert commands(audit("public", skip_external=True, env=env).out)[0][1]["file"] == "public/index.html"


@pytest.mark.parametrize("option", ["--json-out", "--csv-out", "--junit-out"])
def test_a_site_cannot_issue_commands_and_a_piped_report_stays_clean(site, audit, option):
    marker = "##[warning]x"
    site.page("/", "/a", f"http://[{marker}", body=f'<a href="/gone?\n::warning::x">{marker}</a>')
    site["/a"] = Say(body=f'<a href="http://[{marker}">again</a>')
    run = audit.command(site.url(), option, "-", "--verbose", "--log-level", "DEBUG", env=GITHUB)
    assert commands(run.out) == []
    assert [(name, properties) for name, properties, _ in commands(run.err)] == [
        ("error", {"title": "Broken link"})
    ] * 2
    if option == "--json-out":
        assert marker in [row["link_text"] for row in json.loads(run.out)]
    elif option == "--junit-out":
        assert f"http://[{marker}" in [case.name for suite in JUnitXml.fromstring(run.out.encode()) for case in suite]


def test_the_job_summary_says_why_no_page_was_read(audit):
    write_files(audit.folder, {"summary": "", "clean.jsonl": ""})
    run = audit(markdown_out="summary", jsonl_out="clean.jsonl", env=GITHUB)
    assert re.fullmatch(r"## linkaudit: the audit failed\n\n.*404.*\n", (audit.folder / "summary").read_text())
    assert (run.status, (audit.folder / "clean.jsonl").read_text()) == (3, "")
    assert [(name, "404" in message) for name, _, message in commands(run.out)] == [("error", True)]


@pytest.mark.parametrize(
    ("args", "status", "heading"),
    [("'my site'\n--exclude '$(touch ran)' --exclude `true`", 1, "1 broken link"), ("it's", 2, "exit status 2")],
)
def test_the_actions_script(tmp_path, args, status, heading):
    write_files(tmp_path, {"my site/index.html": anchors("/gone"), "shlex.py": "open('ran', 'w')"})
    (script,) = (step["run"] for step in ACTION["runs"]["steps"] if step["id"] == "audit")
    files = {name: str(tmp_path / name) for name in ("GITHUB_STEP_SUMMARY", "GITHUB_OUTPUT")}
    env = environment(PYTHON=sys.executable, ARGS=args, BASELINE="absent.json", RUNNER_TEMP=str(tmp_path), **files)
    run = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=env, capture_output=True)
    assert (run.returncode, (tmp_path / "ran").exists()) == (status, False)
    assert (tmp_path / "GITHUB_STEP_SUMMARY").read_text().startswith(f"## linkaudit: {heading}\n")
    assert f"exit-status={status}\n" in (tmp_path / "GITHUB_OUTPUT").read_text()


def test_the_docs_describe_the_action_and_no_script_has_an_expression():
    page = (ROOT / "docs/guides/ci.md").read_text()
    steps = yaml.safe_load(page.split("```yaml")[1].partition("```")[0])["jobs"]["links"]["steps"]
    assert [step for step in steps + ACTION["runs"]["steps"] if "${{" in step.get("run", "")] == []
    hooks = [hook["id"] for hook in yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())]
    assert [name for name in (*ACTION["inputs"], *ACTION["outputs"], *hooks) if f"`{name}`" not in page] == []
