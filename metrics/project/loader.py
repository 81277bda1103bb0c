"""From what a caller gives to a draft. It raises the first problem, where a page shows them all."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from metrics.core.unique_names import unused_name
from metrics.messages import InputError, Message
from metrics.options import OPTIONS, Options
from metrics.project.draft import Draft, Scored
from metrics.project.entry import SIDES, Entry
from metrics.project.inputs import Given, nothing_to_score
from metrics.project.naming import model_name, own_folders, told_apart, with_folder, without_folders
from metrics.project.task import SavedView, Task, task_named
from metrics.project.work import Work

Models = Sequence[Any] | Mapping[Any, Any]
"""Sources, perhaps by name. A source may hold several models."""
MODEL_PARAMETERS = ("model", "models", "baseline", "against", "candidate", "classifier", "run")
"""Those of a view that name a model."""


def load(task: str, truth: Any, models: Models = (), options: Options | None = None) -> Work:
    """Read and join. A saved project may stand for the truth, and the models are then added to its own.

    In a task without a truth, `truth` is one more model, or None.
    """
    kind, options = task_named(task), options or Options()
    options.check_task(task)
    first, given, options = _opened(kind, truth, models, options)
    for each in (*reversed(given), first):
        options = Options(**each.shared_options()).updated(options.given)

    work = first.saved or Work()
    saved = first.draft(kind) if first.saved else Draft(kind)
    # Inputs that were waiting stay aside, unless the options are all that could mend the project.
    waiting = saved.scored.waiting if saved.scored.result or given else {}
    before = replace(saved, entries=tuple(each for each in saved.entries if each not in waiting))
    draft = with_shared(before, options)
    if kind.has_truth or first.saved:
        draft = with_truth(draft, first, options, takes_all=not given)
    draft = with_models(with_others(draft, options), given, options)
    if kind.has_truth and not (given or first.saved):
        draft = kind.without_models(draft, first.value, options)
    if draft is before and saved.scored.result:
        return work

    draft = _without_paths(draft, first, given)
    if (joined := draft.join(draft.with_role("model"))) is None:
        raise nothing_to_score(first.path)
    view = _following_names(work.views.get(task, {}), before, draft)
    whole = draft.added(*waiting)
    errors = dict(zip(whole.entries[len(draft.entries) :], waiting.values(), strict=True))
    whole = whole.preferred(draft.truth) if waiting and draft.truth else whole
    return replace(
        work.with_draft(task, whole.settled_as(Scored(joined, errors))), views={**work.views, task: view}
    )


def load_project(truth: Any, models: Models = (), options: Options | None = None) -> Any:
    """Of detections."""
    return load("detection", truth, models, options).joined("detection")


def results_of(task: str, truth: Any, models: Models, options: Options) -> Any:
    """Load and evaluate."""
    work = load(task, truth, models, options)
    return task_named(task).evaluate(work.joined(task), options, work.views.get(task, {}))


def read_side(task: str, role: str, sources: Sequence[Any], options: Options) -> Draft[Any]:
    """The truth or some models, read and not joined. For a truth, an option's plain name serves too."""
    options.check_task(task)
    draft = with_shared(Draft(task_named(task)), options)
    given = [Given.of(each, options.encoding, is_truth=role == "truth") for each in sources]
    if role == "model":
        models, options = draft.task.sorted_out(given, options)
        return _named(
            draft, {e: "" for each in models for e in _read(draft, each, role, options.of_models())}
        )
    return draft.added(*_read(draft, given[0], role, options.of_models() | options.of_truth_alone()))


def with_truth(draft: Draft[Any], truth: Given, options: Options, *, takes_all: bool = False) -> Draft[Any]:
    """`takes_all` says that no model follows, to take the models' options."""
    own, of_models = options.of_truth_alone(), options.of_models()
    if not truth.saved:
        own = (of_models if takes_all else options.of("both sides")) | own
        draft = draft.added(*_read(draft, truth, "truth", own))
    elif draft.task.has_truth and not draft.with_role("truth"):
        raise truth.lacks_truth()
    else:
        if takes_all and draft.with_role("model"):
            draft = draft.changed(draft.with_role("model"), of_models)
        elif takes_all:
            own = of_models | own
        draft = draft.changed([draft.truth] if draft.truth else draft.with_role("truth")[-1:], own)
        for entry in draft.entries:
            if entry.error and (entry.role != "truth" or draft.truth is None):
                raise entry.error
    return draft


def with_others(draft: Draft[Any], options: Options) -> Draft[Any]:
    """With the inputs that options name, such as photos."""
    for name, value in options.of("project").items():
        if OPTIONS[name].is_input:
            draft = draft.added(
                *_read(draft, Given.of(value, options.encoding), name, options.of("both sides"))
            )
    return draft


def with_shared(draft: Draft[Any], options: Options) -> Draft[Any]:
    """A further class map goes on from the one before, so that no merge is lost."""
    shared = {name: value for name, value in options.of("project").items() if not OPTIONS[name].is_input}
    if new := shared.get("class_map"):
        earlier = {old: new.get(to, to) for old, to in draft.shared.get("class_map", {}).items()}
        shared["class_map"] = {old: to for old, to in (earlier | new).items() if old != to}
    return draft.changed([], shared)


def with_models(draft: Draft[Any], given: Sequence[Given], options: Options) -> Draft[Any]:
    new: dict[Entry, str] = {}
    for each in given:
        entries = list(_read(draft, each, "model", options.of_models()))
        if each.name and len(entries) > 1:
            new |= {_prefixed(Draft(draft.task).named(entry), each.name): "" for entry in entries}
        else:
            new |= dict.fromkeys(entries, each.name)
    named = _named(draft, new)
    return draft.task.finish(named, named.entries[len(draft.entries) :], options)


def _opened(
    task: Task[Any], truth: Any, models: Models, options: Options
) -> tuple[Given, list[Given], Options]:
    """The truth or the project, and the models with the names that they are to have."""
    is_by_name = isinstance(models, Mapping)
    sources = list(models.values() if isinstance(models, Mapping) else models)
    if truth is None and not (task.has_truth or is_by_name) and sources:
        truth, *sources = sources
    sources[:1] = [Given.ahead(each, options.encoding) for each in sources[:1]]
    first = Given.of(truth, options.encoding, is_truth=task.has_truth)
    given = [Given.of(each, options.encoding) for each in sources]
    is_model = not (task.has_truth or first.saved or truth is None)
    given = [first] * is_model + given
    files, options = (given, options) if is_by_name else task.sorted_out(given, options)
    names = [""] * is_model + [*map(str, models)] if is_by_name else options.name
    if len(names) > len(files):
        raise InputError(
            Message("There are more names than models' files."), Message("Give one name for each.")
        )
    named = [replace(each, name=name) for each, name in zip(files, names, strict=False)]
    return first, [*named, *files[len(named) :]], options


def _read(draft: Draft[Any], given: Given, role: str, options: dict[str, Any]) -> Iterator[Entry]:
    for entry, source in given.entries(draft.task, role, dict(draft.task.opened(options))):
        entry = entry if entry.found else draft.read(entry, source)
        if entry.error:
            raise entry.error
        yield entry


def _prefixed(entry: Entry, prefix: str) -> Entry:
    """One name for a project or a folder of several models goes before the name of each."""
    return replace(entry, names={inner: name and f"{prefix}: {name}" for inner, name in entry.names.items()})


def _named(draft: Draft[Any], new: Mapping[Entry, str]) -> Draft[Any]:
    """Add models, each with the name that was asked for, if any.

    An earlier one that bears its file's name gives it up for its folder's, once another file has that name.
    """
    files = [*draft.with_role("model"), *(each for each in new if not new[each])]
    titles = dict(zip(files, told_apart(files), strict=True))
    for entry in draft.with_role("model"):
        if new and list(entry.names.values()) == [model_name(entry.name)] != [titles[entry]]:
            draft = draft.renamed(entry, next(iter(entry.names)), titles[entry])
    is_among_several = draft.task.file_is_input and len(new) > 1
    prefixes: list[str] = []
    for entry, asked in new.items():
        title, is_titled = asked or titles[entry], bool(asked) or is_among_several
        if asked or not entry.names:
            inners = [inner for inner in entry.found if entry.names.get(inner, inner) is not None]
            if len(inners) == 1:
                names = {inners[0]: title if is_titled else inners[0] or title}
            else:
                prefixes.append(unused_name(title, prefixes))
                names = {inner: f"{prefixes[-1]}: {inner}" if is_titled else inner for inner in inners}
            entry = replace(entry, names={**entry.names, **names})
        draft = draft.added(entry)
    return draft


def _without_paths(draft: Draft[Any], first: Given, given: Sequence[Given]) -> Draft[Any]:
    """Pages, reports and saved projects go to other people, and need not say where files lie here."""
    sources = [each.path for each in (first, *given)]
    files = [each.name for each in draft.with_role("model")]
    entries = []
    for entry in draft.entries:
        found = entry.found
        if entry.role in SIDES:
            found = {inner: without_folders(each, sources) for inner, each in found.items()}
        folders = own_folders(entry, first.path if draft.task.has_truth or first.saved else "")
        if entry.role == "model" and files.count(entry.name) > 1 and folders and folders[0] != entry.name:
            found = {inner: with_folder(each, entry.name, folders[0]) for inner, each in found.items()}
        entries.append(replace(entry, found=found, folders=folders if entry.role == "model" else ()))
    return replace(draft, entries=tuple(entries))


def _following_names(view: SavedView, before: Draft[Any], after: Draft[Any]) -> SavedView:
    new = dict(zip(before.model_names, after.model_names, strict=False))
    return {
        key: new.get(value, value) if key in MODEL_PARAMETERS and isinstance(value, str) else value
        for key, value in view.items()
    }
