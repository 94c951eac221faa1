"""Two real Scrapyd nodes, with the project deployed to them as an egg."""

import json
import os
import re
import shutil
import subprocess
import sys
from datetime import date
from urllib.parse import urlencode
from urllib.request import urlopen
from zipfile import ZipFile

import pytest
from parsel import Selector
from support.running import ROOT, environment
from support.web import Say, free_port, urlset, wait_until

pytestmark = pytest.mark.xdist_group("scrapyd")


def call(node, path, **form):
    with urlopen(f"{node}/{path}", urlencode(form).encode() if form else None, timeout=60) as response:
        return response.read().decode()


def is_up(node):
    try:
        return bool(call(node, "daemonstatus.json"))
    except OSError:
        return False


def add_bytecode(path):
    """zipimport ignores __pycache__, so each job would spend a second on compiling the package."""
    with ZipFile(path, "a") as egg:
        for name in [name for name in egg.namelist() if name.endswith(".pyc")]:
            code, unchecked = egg.read(name), b"\x01\0\0\0"  # the flags of PEP 552
            egg.writestr(re.sub(r"__pycache__/(\w+).*", r"\1.pyc", name), code[:4] + unchecked + code[8:])


@pytest.fixture(scope="module")
def nodes(tmp_path_factory):
    env = {
        name: value
        for name, value in environment(TOKEN="s3cret").items()
        if name not in ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE")
    }
    clone = tmp_path_factory.mktemp("clone")
    shutil.copytree(ROOT / "linkaudit", clone / "linkaudit")
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, clone)
    processes, addresses, homes = [], [], [tmp_path_factory.mktemp("node") for _ in range(2)]
    try:
        for home in homes:
            port = free_port()
            # They share their eggs, so that one deployment does for both.
            settings = f"http_port = {port}\npoll_interval = 0.1\nitems_dir = items\neggs_dir = {homes[0]}/eggs\n"
            settings += "jobs_to_keep = 1\n" * (home == homes[1])  # so that two jobs are too many
            (home / "scrapyd.conf").write_text(f"[scrapyd]\nbind_address = 127.0.0.1\n{settings}")
            addresses.append(f"http://127.0.0.1:{port}")
        for home, node in zip(homes, addresses, strict=True):
            with (home / "scrapyd.log").open("w") as log:
                processes.append(
                    subprocess.Popen([sys.executable, "-m", "scrapyd"], cwd=home, env=env, stdout=log, stderr=log)
                )
            wait_until(lambda node=node: is_up(node), pause=0.1)
            if home == homes[0]:
                config = (ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800", node)
                (clone / "scrapy.cfg").write_text(config)
                deploy = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()"]
                subprocess.run(deploy, cwd=clone, env=env, check=True, capture_output=True)
                add_bytecode(*home.glob("eggs/*/*.egg"))
            assert {"linkcheck", "sitemap"} <= set(
                json.loads(call(node, "listspiders.json?project=linkaudit"))["spiders"]
            )
        yield addresses
    finally:
        for process in processes:
            process.terminate()
            process.wait(30)


def schedule(node, spider, **arguments):
    return json.loads(call(node, "schedule.json", project="linkaudit", spider=spider, **arguments))["jobid"]


def wait_for(node, job):
    wait_until(lambda: json.loads(call(node, f"status.json?job={job}"))["currstate"] == "finished", 90, 0.2)


def test_both_spiders_run_at_once_and_a_job_can_be_cancelled(nodes, site, other, tmp_path):
    node = nodes[0]
    site.page("/", "/gone")
    site.file("/sitemap.xml", "text/xml", urlset("/", "/lost"))
    other.page("/", "/gone", "/hangs")
    other["/hangs"] = Say(quirk="silence")
    crawl = schedule(node, "linkcheck", url=site.url(), header="X-Token: ${TOKEN}", csv_out=tmp_path / "a.csv")
    listed = schedule(node, "sitemap", sitemap=site.url("/sitemap.xml"), summary_out=tmp_path / "listed.json")
    stuck = schedule(node, "linkcheck", url=other.url(), timeout=300, summary_out=tmp_path / "stuck.json")
    wait_until(lambda: "/hangs" in other.paths(), 90)
    call(node, "cancel.json", project="linkaudit", job=stuck)
    for job in (crawl, listed, stuck):
        wait_for(node, job)

    assert site.url("/gone") in (tmp_path / "a.csv").read_text()
    assert json.loads(call(node, f"items/linkaudit/linkcheck/{crawl}.jl"))["target_url"] == site.url("/gone")
    log = call(node, f"logs/linkaudit/linkcheck/{crawl}.log")
    assert "'linkaudit/targets/broken': 1" in log
    assert "404 Not Found" in log
    assert "s3cret" not in log + call(node, "listjobs.json?project=linkaudit")
    assert "s3cret" in {seen.headers.get("x-token") for seen in site.seen}
    assert json.loads((tmp_path / "listed.json").read_text())["targets"]["broken"] == 2
    cancelled = json.loads((tmp_path / "stuck.json").read_text())
    assert (cancelled["complete"], "interrupted" in cancelled["why"]) == (False, True)


def test_schedule_spreads_the_sites_and_reports_the_worst_first(nodes, new_site, audit):
    clean, rotten, dead = new_site(), new_site(), new_site()
    clean.page("/", "/teapot")
    clean["/teapot"] = Say(418)
    rotten.page("/", "/old", "/fixed")
    audit(rotten.url(), db="rotten.db")
    rotten.page("/", "/old", "/gone", "/lost", "/known")
    hooks = new_site()
    hooks.otherwise = Say()
    down = f"http://127.0.0.1:{free_port()}"
    (audit.folder / "sites.toml").write_text(f"""
        nodes = {[down, *nodes]}
        [defaults]
        csv_out = '{audit.folder}/{{site}}-{{date}}.csv'
        html_out = '{audit.folder}/reports/{{site}}.html'
        [[site]]
        name = "clean"
        url = "{clean.url()}"
        rule = [{{ pattern = "teapot", accept = [418] }}]
        [[site]]
        name = "rotten"
        url = "{rotten.url()}"
        db = '{audit.folder}/{{site}}.db'
        notify = "{hooks.url("/main/${TOKEN}")}"
        [[site.owner]]
        on = "/$"
        notify = "{hooks.url("/owner/${TOKEN}")}"
        [[site.ignore]]
        url = "/known"
        reason = "Asked for"
        until = 2999-01-01
        [[site]]
        name = "dead"
        url = "{dead.url()}"
        [[site]]
        name = "mistaken"
        url = "{clean.url()}"
        baseline = "<b>absent.csv"
    """)
    run = audit.command("schedule", "sites.toml", "--wait", "--html-out", "index.html")
    table = [line.split() for line in run.out.splitlines()[1:]]
    assert [row[:2] for row in table] == [
        ["dead", "failed"],
        ["mistaken", "failed"],
        ["rotten", "broken"],
        ["clean", "ok"],
    ]
    assert (run.status, down in run.err, "can't read <b>absent.csv" in run.out) == (3, True, True)
    assert [sum(node in row for row in table) for node in nodes] == [2, 2]
    assert "/gone" in (audit.folder / f"rotten-{date.today()}.csv").read_text()
    assert [row[2:7] for row in table[2:]] == [["1", "3", "2", "1", "0"], ["1", "0", "-", "-", "0"]]
    assert sorted(hooks.paths()) == ["/main/s3cret", "/owner/s3cret"]
    assert all("/lost" in seen.body and "/known" not in seen.body for seen in hooks.seen)

    page = Selector((audit.folder / "index.html").read_text("utf-8"))
    assert page.css("h1::text").get() == "1 site with broken links, 2 audits failed"
    assert page.css("tbody tr")[2].css(".number::text").getall() == table[2][2:7]
    links = page.css("tbody th a::attr(href)").getall()
    assert links == [f"reports/{name}.html" for name in ("dead", "rotten", "clean")]
    logs = [call(*link.rsplit("/", 1)) for link in page.css("td a::attr(href)").getall()]
    listed = [call(node, "listjobs.json") for node in nodes]
    assert (len(logs), "s3cret" in "".join([run.text, page.get(), *logs, *listed])) == (4, False)
    assert all((audit.folder / link).exists() for link in links)
    assert "can't read <b>absent.csv" in "".join(page.css("tbody p::text").getall())


@pytest.mark.skipif(not os.environ.get("CI"), reason="takes half a minute of CPU")
def test_thirty_sites_on_a_node_that_keeps_five_logs(nodes, site, audit):
    site.page("/")
    sites = "".join(f"[[site]]\nname = 's{number}'\nurl = '{site.url()}'\n" for number in range(30))
    (audit.folder / "sites.toml").write_text(f"nodes = '{nodes[0]}'\n{sites}")
    run = audit.command("schedule", "sites.toml", "--wait")
    assert (run.status, [line.split()[1] for line in run.out.splitlines()[1:]]) == (0, ["ok"] * 30)


def test_quiet_prints_only_failures_and_a_bad_output_is_refused_first(audit):
    (audit.folder / "sites.toml").write_text(f"nodes = '127.0.0.1:{free_port()}'\n[[site]]\nurl = '127.0.0.1:1'")
    run = audit.command("schedule", "sites.toml", "--wait", "--quiet")
    assert (run.status, run.out, "127.0.0.1_1: no node accepted the job" in run.err) == (3, "", True)
    for output in (".", "sites.toml", "{site}.html"):
        run = audit.command("schedule", "sites.toml", "--html-out", output)
        assert (run.status, "node" in run.err.replace(str(audit.folder), "")) == (2, False)
