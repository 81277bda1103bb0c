"""Browser tabs without a browser."""

import random

from dashboard.state.startup import sample_draft
from dashboard.store.editing import Editing
from dashboard.store.edits import Target, ask_to_receive, draft_edit
from dashboard.store.projects import Visitor
from metrics.detection.audit.decisions import Decision
from metrics.project.work import Work
from tests.readers.scene import MODELS, TRUTHS, uploads


class Tab(Editing):
    def __init__(self, store, owner="ann", link="", address=""):
        super().__init__(store, Visitor(owner, address), Work())
        self.follow(link)

    @property
    def draft(self):
        return self.work.drafts["detection"]

    @property
    def models(self):
        return list(self.draft.scored.result.models)

    def send(self, role, *files, task="detection", **target):
        """Files arrive, and no run has read them yet."""
        sent = [one for each in files for one in (uploads(each) if isinstance(each, dict) else [each])]
        ask_to_receive(self, Target(task, role, **target), sent, lambda: _sample(task))
        return self

    def drop(self, role, *files, **target):
        return self.send(role, *files, **target).run()

    def act(self, action, *arguments):
        self.ask_edit(
            draft_edit(self.work.drafts.get("detection") or _sample("detection"), action, arguments)
        )
        return self.run()

    def decide(self, number):
        decision = Decision("accepted", "missing", "b", None, None, (number, 0, 9, 9), "cat", None)
        self.ask_edit(lambda work: work.with_decisions((*work.decisions, decision)))
        return self.run()

    def run(self):
        self.catch_up()
        self.change = None
        return self

    def with_scene(self):
        return self.drop("truth", TRUTHS["coco"]).drop("model", MODELS["table"])


def _sample(task):
    return sample_draft(task, {"detection": "street", "retrieval": "search"}.get(task, "screening"))


def photos(count, size, seed=0):
    """Files that no compression shrinks."""
    chance = random.Random(seed)
    return {f"{at}.jpg": chance.randbytes(size) for at in range(count)}


def bytes_in(folder):
    return b"".join(each.read_bytes() for each in folder.iterdir())
