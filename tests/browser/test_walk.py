"""A page is its URL: a seeded random walk over every listed page.

BOXSCORE_WALKS=5 takes five walks over each task, and longer ones.
"""

import os
from random import Random
from urllib.parse import parse_qs, urlsplit

import pytest

from dashboard.state.query import EVERYWHERE
from dashboard.state.startup import sample_draft
from dashboard.state.url import lasting
from dashboard.task_pages import pages_of
from dashboard.widgets.navigation import SECTIONS, address_of
from metrics.project.task import TASKS
from tests.browser.reading import go_to, settle, visit
from tests.browser.walking import (
    DOWNLOADS,
    MAIN,
    MENU,
    MOVES,
    PAGE_MENUS,
    at_rest,
    click,
    in_sight,
    name_of,
    shown,
)

WALKS = int(os.environ.get("BOXSCORE_WALKS", "1"))
MOST_TAB_STOPS = 400


class Walk:
    def __init__(self, page, seed):
        self.page, self.random, self.downloaded = page, Random(seed), set()

    def step(self):
        kinds = self.use_control, self.use_menu, self.use_browser
        self.random.choices(kinds, (6, 2, 2))[0]()
        at_rest(self.page)
        assert not self.page.get_by_test_id("stException").count()

    def use_control(self, within=MAIN):
        for selector in self.random.sample(list(MOVES), len(MOVES)):
            if found := in_sight(self.page, within, selector):
                element = self.random.choice(found)
                print(self.page.url, MOVES[selector].__name__, repr(name_of(element)))
                return MOVES[selector](self.page, element, self.random)
        return None

    def use_menu(self):
        if not (menus := in_sight(self.page, MAIN, PAGE_MENUS)):
            return
        menu = self.random.choice(menus)
        print(self.page.url, "menu", repr(name_of(menu)))
        click(self.page, menu, self.random)
        settle(self.page)
        self.check_downloads(MENU)
        self.use_control(MENU)
        settle(self.page)
        if self.page.locator(MENU).count():
            self.page.keyboard.press("Escape")

    def use_browser(self):
        ways = [way for way in ("Back", "Forward") if self.page.evaluate(f"navigation.canGo{way}")]
        way = self.random.choice([*ways, *ways, "reload"])
        print(self.page.url, way)
        {"Back": self.page.go_back, "Forward": self.page.go_forward, "reload": self.page.reload}[way]()

    def return_to(self, task):
        """A link may have led elsewhere, such as to a lesson that fills the window."""
        while page_name(self.page.url) not in map(address_of, SECTIONS[task]):
            self.page.go_back()
            at_rest(self.page)

    def check_equals_a_fresh_load(self):
        here = shown(self.page)
        # A tab that stayed open would slow the one behind it to a frame a second.
        with self.page.context.new_page() as fresh:
            fresh.goto(self.page.url)
            assert shown(fresh) == here, self.page.url

    def check_downloads(self, within=MAIN):
        """Each when the walk first meets it, and now and then again."""
        for button in in_sight(self.page, within, DOWNLOADS):
            key = button.evaluate("(button) => button.closest('[class*=st-key-]').className")
            if self.random.random() < 0.25 or key not in self.downloaded:
                self.downloaded.add(key)
                print(self.page.url, "download", repr(name_of(button)))
                with self.page.expect_download() as download:
                    click(self.page, button, self.random)
                assert download.value.path().stat().st_size

    def check_links_keep_the_view(self, task):
        """As they would be copied, or opened in a new tab. A link may set a parameter, but not lose one."""
        pages = [*map(address_of, SECTIONS[task])]
        view = parameters(self.page.url) & {*EVERYWHERE, *lasting(task)}
        addresses = self.page.locator(f"{MAIN} a[href]:visible").evaluate_all(
            "(links) => links.map((link) => (link.focus({ preventScroll: true }), link.href))"
        )
        for address in addresses:
            if page_name(address) in pages:
                assert view <= parameters(address), (self.page.url, address)

    def check_tab_passes_through(self):
        self.page.evaluate(
            """() => {
                window.ends = [0, 1].map(() => document.createElement("button"));
                document.body.prepend(ends[0]);
                document.body.append(ends[1]);
                ends[1].onfocus = () => ends.forEach((end) => end.remove());
                ends[0].focus();
            }"""
        )
        for _ in range(MOST_TAB_STOPS):
            self.page.keyboard.press("Tab")
            if not self.page.evaluate("ends[1].isConnected"):
                return
        pytest.fail(f"Tab stays at {self.page.evaluate('document.activeElement.outerHTML')[:300]}")


def page_name(address):
    return urlsplit(address).path.strip("/")


def parameters(address):
    return set(parse_qs(urlsplit(address).query))


@pytest.mark.parametrize("seed", range(WALKS))
@pytest.mark.parametrize("task", SECTIONS)
def test_a_page_is_its_url(page, server, task, seed):
    walk, pages = Walk(page, f"{task} {seed}"), SECTIONS[task]
    samples = [f"?sample={name}" for name in pages_of(task).samples] if task in TASKS else [""]
    visit(page, f"{server}/{address_of(next(iter(pages)))}{samples[seed % len(samples)]}")
    # A task with one page has its views in tabs.
    names = [*pages] * (2 if len(pages) == 1 and task in TASKS else 1)
    # A page for special data has no link on other samples, so it comes last, on a sample of its own.
    for name in sorted(walk.random.sample(names, len(names)), key=lambda name: bool(pages[name].suits)):
        if suits := pages[name].suits:
            suited = (
                each for each in pages_of(task).samples if suits(sample_draft(task, each).scored.result)
            )
            visit(page, f"{server}/{address_of(name)}?sample={next(suited)}")
        elif page_name(page.url) != address_of(name):
            go_to(page, pages[name].title)
        at_rest(page)
        for _ in range(2 if WALKS == 1 else 5):
            walk.step()
        walk.return_to(task)
        walk.check_equals_a_fresh_load()
        walk.check_downloads()
        walk.check_links_keep_the_view(task)
        walk.check_tab_passes_through()
