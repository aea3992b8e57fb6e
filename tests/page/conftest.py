import shutil

import pytest
from playwright.sync_api import sync_playwright

from tools import Tool


@pytest.fixture(scope="session")
def browser():
    """Debian's Chromium, or where that is missing, the one that tests/run has Playwright fetch."""
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium", path="/usr/bin"),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
        )


@pytest.fixture
def visit(browser, graftd):
    """Opens a half of the page. A script's fault, a dialog or a foreign request fails the test."""
    context, faults = browser.new_context(), []
    context.set_default_timeout(60_000)

    def open_half(name, server=graftd):
        page = context.new_page()
        own = server.url + "/", "blob:"
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.goto(f"{server.url}/#{name}")
        return Tool(page, name).settled()

    yield open_half
    context.close()
    assert not faults
