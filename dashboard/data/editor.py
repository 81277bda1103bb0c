"""One task's draft on a page. Each action gives a new draft, and so a new version of the project."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import streamlit as st

from dashboard.state.session import current_draft, current_editing, sample_name
from dashboard.store.edits import Action, Target, draft_edit
from metrics.project.entry import Entry


@dataclass(frozen=True)
class Editor:
    task: str
    draft: Any

    @classmethod
    def of(cls, task: str) -> Editor:
        return cls(task, current_draft(task))

    def key(self, *parts: object) -> str:
        """Widgets only mirror the draft. New keys after each change reset them."""
        version = current_editing().version
        revision = st.session_state.get("data_revision", 0)
        return "_".join(map(str, ("data", *parts, revision, version.name[-6:] if version else "")))

    def acting(self, action: Action, *arguments: Any) -> Callable[[], None]:
        """A widget's callback. `action` gets the draft as it is by its turn, and then the arguments.

        The work waits for the script, which can show that it is busy.
        """

        def ask() -> None:
            current_editing().ask_edit(draft_edit(self.draft, action, arguments))
            st.session_state["data_revision"] = st.session_state.get("data_revision", 0) + 1

        return ask

    def with_value(self, key: str, action: Action, *arguments: Any) -> dict[str, Any]:
        """The arguments of a widget whose new value is the last argument of `action`."""
        return {"key": key, "on_change": lambda: self.acting(action, *arguments, st.session_state[key])()}

    def target(self, role: str, option: str = "", entries: Sequence[Entry] = ()) -> dict[str, Any]:
        """For a dropzone: its files get this role, or are this option of these entries."""
        owners = tuple((each.role, each.name) for each in entries)
        target = Target(self.task, role, sample_name(self.task), option, owners, stay=current_editing().stay)
        return msgspec.structs.asdict(target)
