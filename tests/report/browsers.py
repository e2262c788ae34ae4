"""One tab in Chromium or in Firefox, behind the same few steps. Clicks and keys are real input events.

Playwright drives only its own build of Firefox, so the system's is driven through Marionette.
"""

import shutil
import socket
import time
from contextlib import contextmanager

import pytest

WIDTH, HEIGHT = 1100, 700
_PATIENCE_SECONDS = 30  # a busy machine is slow, not wrong


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


class Tab:
    def text(self, selector):
        """As it is shown, so that what is hidden has none."""
        shown = f"[...document.querySelectorAll({selector!r})].filter(each => each.checkVisibility())"
        return " ".join(self.js(f"{shown}.map(each => each.innerText).join(' ')").split())

    def wait_for(self, condition):
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not self.js(condition):
            assert time.monotonic() < deadline, f"never true: {condition}"
            time.sleep(0.05)

    def travel(self, steps):
        """Back or Forward, until the page has dealt with it."""
        arrive = "addEventListener('hashchange', () => document.body.dataset.arrived = 1, {once: true})"
        self.js(f"(delete document.body.dataset.arrived, {arrive}, history.go({steps}))")
        self.wait_for("document.body.dataset.arrived")


class ChromiumTab(Tab):
    def __init__(self, page):
        self.js, self.reload, self.click, self.type = page.evaluate, page.reload, page.click, page.type
        self._page = page

    def open(self, address):
        self._page.goto("about:blank")
        self._page.goto(address)

    def press(self, key):
        self._page.keyboard.press(key)

    def paste(self, selector):
        self._page.press(selector, "ControlOrMeta+v")


class FirefoxTab(Tab):
    def __init__(self, driver):
        self.reload = driver.refresh
        self._driver = driver

    def open(self, address):
        self._driver.navigate("about:blank")
        self._driver.navigate(address)

    def js(self, expression):
        return self._driver.execute_script(f"return {expression}", sandbox=None)

    def click(self, selector):
        self._driver.find_element("css selector", selector).click()

    def type(self, selector, text):
        self._driver.find_element("css selector", selector).send_keys(text)

    def press(self, key):
        key = {"Tab": "\ue004", "Enter": "\ue007"}.get(key, key)
        self._driver.actions.sequence("key", "keyboard").key_down(key).key_up(key).perform()

    def paste(self, selector):
        self.type(selector, "\ue03dv" if self._driver.session_capabilities["platformName"] == "mac" else "\ue009v")


@contextmanager
def chromium(_folder):
    path = program("chromium", "chromium-browser")
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=path) as browser:
        yield ChromiumTab(browser.new_page(offline=True, viewport={"width": WIDTH, "height": HEIGHT}))


@contextmanager
def firefox(folder):
    path = program("firefox-esr", "firefox")
    marionette = pytest.importorskip("marionette_driver.marionette")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    preferences = {"network.dns.disabled": True, "layout.css.prefers-color-scheme.content-override": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(folder))
        driver = marionette.Marionette(
            bin=path, port=port, headless=True, prefs=preferences, workspace=str(folder), gecko_log=str(folder)
        )
    try:
        driver.start_session()
        driver.set_window_rect(width=WIDTH, height=HEIGHT)
        yield FirefoxTab(driver)
    finally:
        driver.cleanup()
