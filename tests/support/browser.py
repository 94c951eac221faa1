"""Fixtures that open report.html in Chromium."""

import pytest
from playwright.sync_api import sync_playwright

from support.programs import program


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        with playwright.chromium.launch(executable_path=program("chromium"), args=[only_loopback]) as browser:
            yield browser


@pytest.fixture
def open_report(audit, browser):
    errors = []

    def open_page(**context):
        page = browser.new_context(**context).new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: errors.append(dialog.message))
        page.on("console", lambda message: errors.append(message.text))
        page.on("request", lambda request: request.url.startswith("file:") or errors.append(request.url))
        page.goto((audit.folder / "report.html").as_uri())
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert errors == []
