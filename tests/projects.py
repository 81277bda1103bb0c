"""Projects, as tests make and reopen them."""

from dataclasses import replace

from dashboard.store.projects import STORE, Visitor
from metrics.project import Upload
from metrics.project.draft import Draft, Scored
from metrics.project.inputs import Given
from metrics.project.loader import load
from metrics.project.saved.file import project_bytes
from metrics.project.task import task_named
from metrics.readers.files.sources import Source


def empty(task):
    return Draft(task_named(task))


def link_to(work):
    return STORE.add(work, Visitor("someone")).name


def opened(source):
    return Given.of(source, None).saved


def reopened(work, photos=False):
    return opened(Upload("again.boxscore", project_bytes(work, photos=photos)))


def work_with(project, decisions=()):
    photos = Source("", (), tuple(project.photo_files)) if project.photo_files else None
    work = load("detection", project.truth, project.detections, project.options.updated({"images": photos}))
    draft = replace(work.drafts["detection"]).settled_as(Scored(project, {}))
    return work.with_draft("detection", draft).with_decisions(decisions)
