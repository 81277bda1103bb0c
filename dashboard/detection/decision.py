"""Compare's tabs for what a score alone does not settle: cost, the luck of training, and a run's steps."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.data.editor import Editor
from dashboard.detection.compared_models import ComparedModels
from dashboard.detection.leaderboard import standings_of
from dashboard.detection.links import open_changes
from dashboard.i18n.language import tr
from dashboard.output.figures.estimates import cost_figure, history_figure
from dashboard.output.standings import history_sentences
from dashboard.output.tables.comparison import family_headings, leaderboard_table
from dashboard.output.tables.detection import score_headings
from dashboard.output.text import markdown_list, markdown_message
from dashboard.widgets.charts import show_chart
from dashboard.widgets.choices import url_number, url_select
from dashboard.widgets.tables import csv_download, show_table
from dashboard.widgets.uploads import show_dropzone
from metrics.core.unique_names import unlike_any
from metrics.detection.comparison.costs import cost_names, is_speed
from metrics.project.draft import Draft

MOST_LOST = 1000
HEIGHT = "clamp(300px, 100vh - 350px, 520px)"


def show_costs(compared: ComparedModels) -> None:
    chart, side = st.columns([3, 2], gap="medium")
    with side:
        advice = st.container()
        _edit_costs(compared)
    with chart:
        result = standings_of(compared.views)
        if result and not result.costs:
            st.info(tr("Give each model's latency, size or any other cost, to see which is worth it."))
    if not (result and result.costs):
        return
    with advice:
        with st.container(horizontal=True):
            cost = url_select(
                tr("Cost"), {each: each for each in result.costs}, key="cost", resets=["budget"]
            )
            budget = compared.baseline.budget
            label = tr("At least") if is_speed(cost) else tr("Budget")
            url_number(label, budget, key="budget", min_value=0.0, format="%g")
        st.markdown(markdown_list(result.cost_sentences(cost, budget)))
    with chart:
        show_chart(cost_figure(result, cost, budget), key="by_cost", height=HEIGHT)
        csv_download(lambda: result.trade_off(cost).table, key="by_cost")


def show_families(compared: ComparedModels) -> None:
    result = standings_of(compared.views)
    if result and result.families:
        st.info(markdown_message(result.verdict), icon=":material/balance:")
        show_table(result.families.table, key="families", headings=family_headings(), bars=["mean"])
        st.markdown(markdown_list(result.family_sentences()))


def show_history(compared: ComparedModels) -> None:
    view = compared.baseline
    if not view.steps:
        st.info(
            tr(
                "These names do not count steps. If the models are one run's checkpoints, "
                "give each a step of its own."
            )
        )
    elif (result := standings_of(compared.views)) and (history := result.history):
        chart, words = st.columns([3, 2], gap="medium")
        with chart:
            show_chart(history_figure(history, result.views), key="by_step", height=HEIGHT)
            csv_download(lambda: history.table, key="by_step")
        with words:
            st.markdown(markdown_list(history_sentences(history)))
            if len(lost := history.lost_objects.head(MOST_LOST)):
                headings = {"last_found": tr("Last found by")}
                row = show_table(lost, key="lost_objects", headings=headings, opens=True, most_rows=7)
                if row is not None:
                    last = next(each for each in compared.views if each.model == list(history.steps)[-1])
                    open_changes("broken", last, lost["last_found"].iloc[row], image=lost["image"].iloc[row])
        board = leaderboard_table({name: history.points[name] for name in history.steps})
        board.insert(0, "step", board["model"].map(history.steps))
        headings = score_headings(view) | {"step": tr("Step")}
        show_table(board.sort_values("step"), key="steps", headings=headings, bars=[result.bootstrap.metric])
    with st.expander(tr("Set the steps"), expanded=not view.steps):
        known = {name: {tr("Step"): step} for name, step in {**view.steps, **view.given_steps}.items()}
        if (typed := _typed_numbers(compared, known, [tr("Step")], "steps", step=1)) is not None:
            _set("steps", {name: int(row[tr("Step")]) for name, row in typed.items()})


def _edit_costs(compared: ComparedModels) -> None:
    known = compared.baseline.costs
    columns = cost_names(known) or [tr("latency (ms)"), tr("size (MB)")]
    key = Editor.of("detection").key("further_cost")
    further = st.text_input(tr("Add a column"), key=key, placeholder=tr("such as power (W)"), max_chars=60)
    columns = list(dict.fromkeys(filter(None, [*columns, further.strip()])))
    if (typed := _typed_numbers(compared, known, columns, "costs", step=None)) is not None:
        _set("costs", typed)
    label = tr("Or give a table with a column “model”, and one for each cost.")
    st.caption(label)
    show_dropzone(label, Editor.of("detection").target("model", "costs"), key="drop_costs", many=False)


def _typed_numbers(
    compared: ComparedModels,
    known: Mapping[str, Mapping[str, float]],
    columns: list[str],
    key: str,
    step: int | None,
) -> dict[str, dict[str, float]] | None:
    """A row for each model. Give its numbers in the run in which they are applied."""
    # The editor makes a column of the index, so its name must be no cost's.
    names = pd.Index([view.model for view in compared.views], name=unlike_any(tr("Model"), columns))
    table = pd.DataFrame([known.get(name, {}) for name in names], names, columns, dtype=float)
    config = {each: st.column_config.NumberColumn(min_value=0, max_value=1e9, step=step) for each in columns}
    with st.form(f"{key}_form", border=False):
        key = Editor.of("detection").key(key)
        edited = st.data_editor(table, key=key, column_config=config, disabled=["_index"], placeholder="")
        if not st.form_submit_button(tr("Apply")):
            return None
    rows = {str(name): row.dropna().to_dict() for name, row in edited.iterrows()}
    return {name: row for name, row in rows.items() if row}  # type: ignore[misc]


def _set(option: str, value: Any) -> None:
    Editor.of("detection").acting(Draft.changed, [], {option: value})()
    st.rerun()
