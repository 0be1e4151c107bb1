"""Chromium, driven as a user would drive it, on pages that are files."""

import shutil
from contextlib import contextmanager

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium")
    assert program, "chromium is not on the PATH"
    with (
        sync_playwright() as driver,
        driver.chromium.launch(executable_path=program, args=QUIET) as browser,
    ):
        yield browser


def open_page(tab, file):
    tab.goto(file.as_uri())
    tab.wait_for_selector("body[aria-busy=false]", timeout=120_000)


def ask(tab, expression, given=None):
    """The value of an expression over the page's `network` and `picture`, two frames from now."""
    script = f"""async (given) => {{
        const {{ network, picture }} = await import("main");
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        return {expression};
    }}"""
    return tab.evaluate(script, given)
