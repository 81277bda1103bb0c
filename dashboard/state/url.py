"""The visitor's URL, which holds the whole view. Widgets show what it says, and write to it."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

import streamlit as st

from dashboard.state.query import EVERYWHERE, NAMED, NotHere, Query, text, texts
from dashboard.task_pages import pages_of
from metrics.project.task import TASKS


@dataclass
class _Visit:
    page: str | None = None
    task: str = ""
    carried: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """By task and key, what to put back after Streamlit has emptied the URL for a new page."""
    held: dict[str, str] = field(default_factory=dict)
    """Values of a drag that has not ended. In the URL, each would be a step for Back."""
    seen: set[tuple[str, str]] = field(default_factory=set)
    """The names that the data have had during this visit."""
    returns: int = 0
    """How often Back or Forward has been used."""

    def place(self, key: str) -> tuple[str, str]:
        return "" if key in EVERYWHERE else self.task, key


def arrive(page: str, task: str, *, by_history: bool) -> None:
    """Start a run. After Back the URL is complete, but for the language and project of an older entry."""
    visit = _visit()
    if by_history or page != visit.page:
        visit.held.clear()
    visit.page, visit.task, visit.returns = page, task, visit.returns + by_history
    present, missing = st.query_params.to_dict(), {}
    for key in (*EVERYWHERE, *lasting(task)):
        if key in present or (by_history and key not in EVERYWHERE):
            visit.carried[visit.place(key)] = st.query_params.get_all(key)
        elif values := visit.carried.get(visit.place(key)):
            missing[key] = values
    if missing:
        st.query_params.update(missing)


def page() -> str | None:
    return _visit().page


def parameters() -> dict[str, str | list[str]]:
    """Everything in the URL, with the values that are being dragged."""
    found = {key: st.query_params.get_all(key) for key in st.query_params}
    return {key: each[0] if len(each) == 1 else each for key, each in found.items()} | _visit().held


def read(key: str, default: str = "") -> str:
    return text({key: read_all(key)}, key, default)


def is_on(key: str) -> bool:
    return read(key).lower() in ("true", "1")


def read_all(key: str) -> list[str]:
    held = _visit().held
    return [held[key]] if key in held else st.query_params.get_all(key)


def write(key: str, value: str | Sequence[str] | None) -> None:
    """None, or an empty list, takes the parameter out."""
    values = [] if value is None else texts({key: value}, key)
    _visit().held.pop(key, None)
    carry(key, values)
    if not values:
        st.query_params.pop(key, None)
    elif values != st.query_params.get_all(key):
        st.query_params[key] = values


def carry(key: str, values: list[str]) -> None:
    """Keep values for the next page, where the parameter is one that lasts."""
    visit = _visit()
    visit.carried[visit.place(key)] = values


def hold(key: str, value: str) -> None:
    """Use a value without writing it, until `write` ends the drag."""
    _visit().held[key] = value


def is_dragging() -> bool:
    """Whether this run is one step of a drag, so that slow extras can wait for its end."""
    return bool(_visit().held)


def names(key: str, known: Container[str]) -> list[str]:
    """The parameter's values that are `known`.

    A name that the visitor has seen here, and has since removed or filtered away, is dropped. Any other
    unknown name of a model, class or image came with a link, and raises `NotHere`.
    """
    wanted, seen = read_all(key), _visit().seen
    found = [name for name in wanted if name in known]
    if key in NAMED:
        seen.update((key, name) for name in found)
        for name in wanted:
            if name and (key, name) not in seen:
                raise NotHere(key, name)
        if found != wanted:
            write(key, found)
    return found


def let_names_go() -> None:
    """After an edit: a name in the URL that the data no longer have is dropped, and is no broken link."""
    _visit().seen.update((key, name) for key in NAMED for name in read_all(key))
    _visit().seen.update((key, name) for (_, key), names in _visit().carried.items() for name in names)


def rename(task: str, keys: Sequence[str], new_names: Mapping[str, str]) -> None:
    """In that task's view, whether or not this is one of its pages."""
    for key in keys:
        old = _get(task, key)
        if (new := [new_names.get(name, name) for name in old]) != old:
            _set(task, key, new)


def move(task: str, sources: Mapping[str, str | None]) -> None:
    """In that task's view, give each parameter the value that another had, or none."""
    for key, values in [(key, _get(task, source) if source else []) for key, source in sources.items()]:
        _set(task, key, values)


def _get(task: str, key: str) -> list[str]:
    return read_all(key) if task == _visit().task else _visit().carried.get((task, key), [])


def _set(task: str, key: str, values: list[str]) -> None:
    if task == _visit().task:
        write(key, values)
    else:
        _visit().carried[task, key] = values


def current_query() -> dict[str, str | list[str]]:
    """The view as a saved project stores it: without the language and the project's own name."""
    return {key: value for key, value in parameters().items() if key not in EVERYWHERE}


def lasting_query() -> dict[str, str | list[str]]:
    """What a link to another page of this task needs, to show the same view in a new tab."""
    return {key: value for key, value in parameters().items() if key in lasting(_visit().task)}


def widget_key(key: str) -> str:
    """New after Back. A widget in a closed menu does not hear of the change, and would undo it."""
    return f"{key}_choice" + f"_{_visit().returns}" * bool(_visit().returns)


def apply_query(query: Query, task: str | None = None) -> None:
    """Replace the view. That of another `task` than this page's waits until the visitor goes there."""
    visit = _visit()
    if task not in (None, visit.task):
        visit.carried |= {(task, key): texts(query, key) for key in lasting(task)}
        return
    for key in dict.fromkeys((*parameters(), *query, *lasting(visit.task))):
        if key not in EVERYWHERE:
            write(key, query.get(key))


def lasting(task: str) -> Sequence[str]:
    """What follows the visitor from page to page."""
    if task == "marking":
        return (
            "homework",
            "task",
            "repaired",
            "points",
            *(key for each in TASKS for key in pages_of(each).marking_options),
        )
    return pages_of(task).lasting if task in TASKS else ()


def _visit() -> _Visit:
    visit: _Visit = st.session_state.setdefault("visit", _Visit())
    return visit
