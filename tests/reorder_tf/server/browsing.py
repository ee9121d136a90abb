"""What the browser tests share."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "color_scheme": "dark"}
DESKTOP = {"viewport": {"width": 1280, "height": 800}, "color_scheme": "light"}
MARKUP = "<img/src=x/onerror=alert(1)>"
expect.set_options(timeout=30_000)


def assert_usable(page):
    """axe finds nothing, nothing sticks out at the side, and no user's text has become markup."""
    results = Axe().run(page)
    assert not results.violations_count, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("main img, main i, dialog img")).to_have_count(0)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


class BadNetwork:
    """Holds back the requests for a path, or loses them or their replies, until it is mended."""

    def __init__(self, page, path, fault):
        self._page, self._fault, self._held = page, fault, []
        page.route(re.compile(f"/{path}"), self._meet)

    def _meet(self, route):
        if not self._fault:
            route.continue_()
        elif self._fault == "holds":
            self._held.append(route)
        else:
            if self._fault == "loses replies":
                route.fetch()
            route.abort()

    def wait_until_held(self):
        while not self._held:
            self._page.wait_for_timeout(20)

    def mend(self):
        self._fault = None
        for route in self._held:
            route.continue_()
