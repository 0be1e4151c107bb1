"""Chromium and Firefox, driven as a user would drive them, on pages that are files."""

import shutil
from contextlib import ExitStack, contextmanager
from functools import cache

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Firefox as Debian builds it is driven over WebDriver BiDi, which this channel chooses.
LAUNCH = {
    "chromium": ("chromium", {"args": QUIET}),
    "firefox": (
        "firefox-esr",
        {"channel": "moz-firefox", "firefox_user_prefs": {"ui.prefersReducedMotion": 1}},
    ),
}


@contextmanager
def browsers(downloads=None):
    """A function that gives a browser by its name, and starts it only once."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as driver, ExitStack() as running:

        @cache
        def named(name):
            program, options = LAUNCH[name]
            path = shutil.which(program)
            assert path, f"{program} is not on the PATH"
            started = driver[name].launch(executable_path=path, downloads_path=downloads, **options)
            return running.enter_context(started)

        yield named


def download(tab, control, folder):
    """The file that a click saves, under its own name, in the browsers' folder of downloads."""
    for old in folder.iterdir():
        old.unlink()
    if tab.context.browser.browser_type.name == "chromium":
        with tab.expect_download() as saving:
            control.click()
        return saving.value.path().rename(folder / saving.value.suggested_filename)
    # Playwright misses Firefox's news of a download. The file is empty until it is whole.
    control.click()
    for _ in range(1200):
        for file in folder.iterdir():
            if file.suffix != ".part" and file.stat().st_size:
                return file
        tab.wait_for_timeout(50)
    raise AssertionError("Nothing was saved")


def open_page(tab, file):
    tab.goto(file.as_uri())
    tab.wait_for_selector("body[aria-busy=false]", timeout=120_000)


def ask(tab, expression, given=None):
    """The value of an expression over the page's `network`, `picture` and `chart`, once painted."""
    script = f"""async (given) => {{
        const {{ network, picture, chart }} = await import("main");
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        return {expression};
    }}"""
    return tab.evaluate(script, given)
