"""Law 6: no sequence of uploads, edits, restarts or other visitors' actions removes work or shows it."""

import tempfile
from itertools import count
from pathlib import Path

from hypothesis import settings, strategies
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from dashboard.store.projects import Store
from metrics.project.draft import Draft
from tests.readers.scene import DETECTIONS, OBJECTS, table
from tests.store.tabs import Tab

OWNERS = ("ann", "ann", "bo")
TABS = strategies.integers(0, len(OWNERS) - 1)


def held(work):
    """The name of each file, and the number of each decision."""
    entries = work.drafts["detection"].entries if work.drafts else ()
    decisions = (each.box[0] for review in work.reviews.values() for each in review)
    return frozenset((*(each.name for each in entries), *decisions))


class Visitors(RuleBasedStateMachine):
    """Three tabs of two visitors, on two servers that share a store."""

    def __init__(self):
        super().__init__()
        self.folder, self.numbers = tempfile.TemporaryDirectory(), count()
        self.expected = [frozenset()] * len(OWNERS)
        self.links = {"": frozenset()}
        self.latest = {}  # By project: its owner, and the link that their list must lead to.
        self.start([""] * len(OWNERS))

    def start(self, links):
        first, second = Store(Path(self.folder.name)), Store(Path(self.folder.name))
        self.tabs = [Tab(*each) for each in zip((first, second, first), OWNERS, links, strict=True)]

    @initialize()
    def all_open_one_project(self):
        self.files_arrive(0, "truth", is_broken=False)
        self.start([self.step(0, Tab.run).link] * len(OWNERS))
        self.expected = [self.expected[0]] * len(OWNERS)

    def teardown(self):
        self.folder.cleanup()

    @rule(at=TABS, role=strategies.sampled_from(["truth", "model"]), is_broken=strategies.booleans())
    def files_arrive(self, at, role, is_broken):
        name, rows = f"{next(self.numbers)}.csv", OBJECTS if role == "truth" else DETECTIONS
        text = table([*rows, (name, *rows[0][1:])] if role == "truth" else rows)["boxes.csv"]
        self.tabs[at].send(role, {name: text.replace("x2", "?") if is_broken else text})
        self.expected[at] |= {name}

    @rule(at=TABS)
    def page_runs(self, at):
        self.step(at, Tab.run)

    @rule(at=TABS)
    def decide(self, at):
        if (tab := self.step(at, Tab.run)).work.drafts and tab.draft.truth:
            self.expected[at] |= {number := next(self.numbers)}
            self.step(at, lambda tab: tab.decide(number))

    @rule(at=TABS)
    def use_the_first_truth_again(self, at):
        if (tab := self.step(at, Tab.run)).work.drafts and tab.draft.truth:
            self.step(at, lambda tab: tab.act(Draft.preferred, tab.draft.with_role("truth")[0]))

    @rule(at=TABS)
    def undo(self, at):
        tab = self.step(at, Tab.run)
        link, version = tab.link, tab.version
        tab.undo()
        if tab.link != link:
            owner, latest = self.latest[version.project]
            assert owner == OWNERS[at]
            self.latest[version.project] = owner, tab.link if tab.link and latest == link else latest
            self.expected[at] = self.links.setdefault(tab.link, held(tab.work))
            assert self.expected[at] <= self.links[link]

    @rule(at=TABS, data=strategies.data())
    def open_a_link(self, at, data):
        link = list(self.links)[data.draw(strategies.integers(0, len(self.links) - 1))]
        self.step(at, Tab.run).follow(link, by_history=True)
        self.expected[at] = self.links[link]
        assert held(self.tabs[at].work) == self.expected[at]

    @rule()
    def another_visitor_tries_to_delete(self):
        for project, (owner, _) in self.latest.items():
            if owner == "ann":
                self.tabs[2].delete(project)

    @rule()
    def servers_restart(self):
        """A browser sends again what no run has read, so that is as if the run came first."""
        self.start([self.step(at, Tab.run).link for at in range(len(OWNERS))])
        assert [held(tab.work) for tab in self.tabs] == self.expected

    @invariant()
    def each_list_leads_to_the_owner_s_latest_work_and_to_nobody_else_s(self):
        for tab, owner in zip(self.tabs, OWNERS, strict=True):
            listed = {each.id: (owner, each.head) for each in tab.store.listed(owner)}
            assert listed == {key: each for key, each in self.latest.items() if each[0] == owner}

    def step(self, at, action):
        """An edit may only go on from its owner's latest version, or start a project."""
        tab, before = self.tabs[at], (OWNERS[at], self.tabs[at].link)
        assert held(action(tab).work) == self.expected[at] and not (tab.errors or tab.unsaved)
        if tab.link != before[1]:
            assert self.latest.get(tab.version.project, before) == before
            self.links[tab.link], self.latest[tab.version.project] = self.expected[at], (OWNERS[at], tab.link)
        return tab


TestVisitors = Visitors.TestCase
TestVisitors.settings = settings(
    max_examples=40, stateful_step_count=25, deadline=None, derandomize=True, database=None
)
