import gzip
import json
import re
import signal

import pytest
from support.web import Say, wait_until

KEYS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_DEFAULT_REGION": "us-east-1"}

pytestmark = pytest.mark.xdist_group("s3")  # so that one worker imports moto


def error(code, status):
    return Say(status, f"<Error><Code>{code}</Code><Message>No.</Message></Error>", "application/xml")


@pytest.fixture
def s3(monkeypatch):
    import boto3
    from moto.server import ThreadedMotoServer

    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    for name, value in {**KEYS, "AWS_ENDPOINT_URL": endpoint}.items():
        monkeypatch.setenv(name, value)
    client = boto3.Session().client("s3")
    client.create_bucket(Bucket="reports")
    yield lambda key: client.get_object(Bucket="reports", Key=key)
    server.stop()


def test_every_format_reaches_s3_with_its_type_and_a_missing_bucket_is_refused(site, audit, s3):
    site.page("/", body='<a href="/gone">Café</a>')
    refused = audit(csv_out="s3://dummy:s3cret@no-such-bucket/report.csv")
    assert (refused.status, site.seen, "s3cret" in refused.text) == (2, [], False)
    assert "the bucket does not exist" in refused.err

    types = {
        "json": "application/json",
        "jsonl": "application/x-ndjson",
        "junit": "application/xml",
        **{name: f"text/{name}; charset=utf-8" for name in ("csv", "markdown", "html")},
        "summary": "application/json",
    }
    outputs = {f"{name}_out": f"s3://reports/{name}" for name in types}
    assert audit.scrapy("linkcheck", "-O", "s3://reports/O.csv", url=site.url(), **outputs).status == 0
    stored = {key: s3(key) for key in (*types, "O.csv")}
    texts = {key: one["Body"].read().decode() for key, one in stored.items()}
    assert {key: stored[key]["ContentType"] for key in types} == types
    assert json.loads(texts.pop("summary"))["targets"]["broken"] == 1
    assert all("/gone" in text for text in texts.values())
    assert [key for key, text in texts.items() if text[0] == "\ufeff"] == ["csv", "O.csv"]

    gzipped = {"format": "csv", "postprocessing": ["scrapy.extensions.postprocessing.GzipPlugin"]}
    feeds = json.dumps({"s3://reports/%(name)s.json": {"format": "json"}, "s3://reports/a.csv.gz": gzipped})
    audit.scrapy("linkcheck", "-s", f"FEEDS={feeds}", url=site.url())
    assert s3("linkcheck.json")["Body"].read().decode() == texts["json"]
    assert s3("a.csv.gz")["ContentType"] == "application/octet-stream"
    assert gzip.decompress(s3("a.csv.gz")["Body"].read()).startswith(b"source_url")


def test_keys_that_may_not_list_are_tried_and_a_failed_upload_keeps_the_report(site, other, audit):
    site.page("/", "/gone")
    other.otherwise = error("AccessDenied", 403)
    other["/reports/a.json"] = Say()
    env = KEYS | {"AWS_ENDPOINT_URL": other.origin}
    run = audit(json_out="s3://reports/a.json", csv_out="s3://dummy:s3cret@reports/report.csv", env=env)
    (kept,) = re.findall(r"kept in (\S+)", run.err)
    assert (run.status, "s3cret" in run.text, other.methods("/reports/a.json")) == (3, False, ["PUT"])
    assert "source_url," in (audit.folder / kept).read_text()
    assert "/gone" in (audit.folder / kept).read_text()


def test_missing_boto3_fails_before_the_crawl(site, audit):
    run = audit(csv_out="s3://reports/a.csv", env={"STUB_MISSING": "boto3"})
    assert (run.status, site.seen, "pip install boto3" in run.err) == (2, [], True)


def test_a_hung_upload_delays_no_local_report_and_ends_on_ctrl_c(site, other, audit):
    site.page("/", "/gone")
    other.otherwise, other["/reports/a.json"] = error("AccessDenied", 403), Say(quirk="silence")
    env = KEYS | {"AWS_ENDPOINT_URL": other.origin}
    process = audit.start(site.url(), "--json-out", "s3://reports/a.json", "--csv-out", "a.csv", env=env)
    wait_until((audit.folder / "a.csv").exists)
    process.send_signal(signal.SIGINT)
    run = audit.finish(process)
    assert run.status == 130
    assert "/gone" in (audit.folder / re.search(r"kept in (\S+)", run.err)[1]).read_text()
