import json
import re
import signal
import socket

import pytest
from support.web import wait_until

KEYS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_DEFAULT_REGION": "us-east-1"}

pytestmark = pytest.mark.xdist_group("s3")  # so that one worker imports moto


@pytest.fixture
def s3(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    for name, value in {**KEYS, "AWS_EC2_METADATA_DISABLED": "true", "AWS_ENDPOINT_URL": endpoint}.items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="reports")
    yield lambda key: client.get_object(Bucket="reports", Key=key)["Body"].read().decode()
    server.stop()


def test_every_format_reaches_s3(site, audit, s3):
    site.page("/", "/gone")
    formats = ("json", "jsonl", "csv", "junit", "markdown", "html")
    outputs = {f"{name}_out": f"s3://reports/{name}" for name in (*formats, "summary")}
    assert audit.scrapy("linkcheck", "-O", "s3://reports/O.csv", url=site.url(), **outputs).status == 0
    assert all("/gone" in s3(key) for key in (*formats, "O.csv"))
    assert json.loads(s3("summary"))["targets"]["broken"] == 1
    feeds = json.dumps({"s3://reports/%(name)s.json": {"format": "json"}})
    audit.scrapy("linkcheck", "-s", f"FEEDS={feeds}", url=site.url())
    assert s3("linkcheck.json") == s3("json")


def test_a_failed_upload_keeps_the_report_and_names_it(site, audit, s3):
    site.page("/", "/gone")
    run = audit(csv_out="s3://dummy:s3cret@no-such-bucket/report.csv")
    kept = re.search(r"kept in (\S+)", run.err)[1]
    assert (run.status, "s3cret" in run.text) == (3, False)
    assert "/gone" in (audit.folder / kept).read_text()


def test_missing_boto3_fails_before_the_crawl(site, audit):
    (audit.folder / "sitecustomize.py").write_text("import sys; sys.modules['boto3'] = None")
    run = audit(csv_out="s3://reports/a.csv", env={"PYTHONPATH": audit.folder})
    assert (run.status, site.seen, "pip install boto3" in run.err) == (2, [], True)


def test_a_hung_upload_delays_no_local_report_and_ends_on_ctrl_c(site, audit):
    site.page("/", "/gone")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        env = KEYS | {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{silent.getsockname()[1]}"}
        process = audit.start(site.url(), "--json-out", "s3://reports/a.json", "--csv-out", "a.csv", env=env)
        wait_until((audit.folder / "a.csv").exists)
        process.send_signal(signal.SIGINT)
        run = audit.finish(process)
    assert run.status == 130
    assert "/gone" in (audit.folder / re.search(r"kept in (\S+)", run.err)[1]).read_text()
