"""A view's findings, with the one on the threshold following the view's goal."""

from __future__ import annotations

from dashboard.state.view import View
from metrics.core.thresholds import Goal
from metrics.detection.analysis.findings import Finding, findings
from metrics.messages import Message


def findings_of(view: View) -> list[Finding]:
    return [
        Finding("threshold", _advice(view)) if finding.kind == "threshold" else finding
        for finding in findings(view.point)
    ]


def _advice(view: View) -> Message:
    advice = view.point.advice(view.goal)
    if advice.counts is None:
        return Message("No confidence meets the goal of {goal}.", goal=_goal_name(view.goal))
    threshold = view.point.matches.sweep.shortest_threshold(advice.threshold)
    if view.goal == Goal():
        return Message(
            "F1 peaks at {best:.3f}, at confidence {threshold}; here it is {now:.3f}.",
            best=advice.f1,
            threshold=threshold,
            now=view.point.counts.f1,
        )
    return Message(
        "For {goal}, use confidence {threshold}: precision is then {precision:.3f} and recall {recall:.3f}.",
        goal=_goal_name(view.goal),
        threshold=threshold,
        precision=advice.counts.precision,
        recall=advice.counts.recall,
    )


def _goal_name(goal: Goal) -> Message:
    return {
        "f_beta": Message("the best F-beta with beta {target:g}", target=goal.target),
        "precision": Message("a precision of {target:g} or more", target=goal.target),
        "recall": Message("a recall of {target:g} or more", target=goal.target),
        "false_positives": Message("at most {target:g} false positives per image", target=goal.target),
        "cost": Message(
            "the lowest cost, at {fp:g} a false positive and {fn:g} a miss", fp=goal.fp_cost, fn=goal.fn_cost
        ),
    }[goal.kind]
