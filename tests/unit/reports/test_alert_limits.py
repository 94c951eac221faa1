"""Slack's and Teams's messages, as Apprise would post them. Nothing is sent."""

import json

import pytest
import requests

from linkaudit.core.rows import Row
from linkaudit.options import load_options
from linkaudit.reports.alerts.message import body_of
from linkaudit.reports.alerts.recipients import recipients_in
from linkaudit.results.policy.news import NewLink

SLACK = "slack://T00000000/B00000000/madeupmadeupmadeupmadeup"
TEAMS = "workflows://teams.invalid/abcdef/signature"


@pytest.mark.parametrize("name", ["spring-fair_2", "ярмарка"])
@pytest.mark.parametrize(("address", "limit", "fewest"), [(SLACK, 8000, 20), (TEAMS, 28_000, 60)])
def test_a_message_fills_what_the_service_takes(monkeypatch, address, limit, fewest, name):
    posted, response = [], requests.Response()
    response.status_code, response._content = 200, b"ok"
    monkeypatch.setattr(requests.Session, "request", lambda *_, data, **__: posted.append(data) or response)
    rows = (
        Row(
            "https://a.test/",
            f"https://a.test/{name}/{n}",
            404,
            "404 Not Found",
            "broken",
            None,
            "",
            name,
            "a",
            1,
            1,
            None,
            None,
        )
        for n in range(500)
    )
    (recipient,) = recipients_in(load_options({"notify": address}))
    links = [NewLink([row], None, False, (0, [])) for row in rows]
    body, count = body_of([], links, "The end", lambda body: recipient.has_room_for("A title", body))
    assert recipient.send("A title", body) is None
    (payload,) = posted
    attachment = json.loads(payload)["attachments"][0]
    size = len(attachment["text"].encode()) if address == SLACK else len(payload)
    assert (payload.count("404 Not Found"), "The end" in payload) == (count, True)
    assert (count >= fewest, size <= limit) == (True, True)
