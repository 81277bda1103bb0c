"""A gate's result in words and as a table, for the command, a pull request, the page and the report."""

from __future__ import annotations

import math
from typing import NamedTuple

import pandas as pd

from dashboard.i18n.language import tr, translate
from dashboard.output.column_titles import titled
from dashboard.output.exports import to_markdown
from dashboard.output.paired_tests import interval_heading, interval_text
from dashboard.output.standings import measure_of
from dashboard.output.text import for_markdown_file, number
from dashboard.state.view import View
from metrics.core.fields import parse_where
from metrics.core.gate import Check, Gate
from metrics.core.groups import FEW_UNITS
from metrics.core.slice_words import slice_words
from metrics.messages import Message, examples

MOST_LISTED = 10
"""Of the failures, and of the open checks."""
MOST_OPEN = 3


class GateSubject(NamedTuple):
    """What a gate has checked."""

    baseline: str
    candidate: str
    measure: Message
    filters: str = ""
    """The classes and the slice that it was narrowed to."""

    @classmethod
    def of(cls, baseline: View, candidate: View) -> GateSubject:
        filters = ", ".join(filter(None, (examples(candidate.classes, 8), candidate.slice_title)))
        return cls(baseline.model, candidate.model, measure_of([baseline, candidate]), filters)


def gate_verdict(gate: Gate, subject: GateSubject) -> Message:
    values = {
        "candidate": subject.candidate,
        "baseline": subject.baseline,
        "measure": subject.measure,
        "count": len(gate.checks),
        "tolerance": gate.tolerance,
    }
    if _is_undefined(gate.checks[0]):
        return Message("Failed: {measure} is undefined for {candidate} or for {baseline}.", **values)
    if gate.passed and math.isnan(gate.checks[0].interval[0]):
        return Message(
            "Passed, but untested: the data are too few to say whether {candidate} is worse than {baseline} "
            "in {measure}. A strict gate (--strict) fails on any loss beyond the tolerance.",
            **values,
        )
    if gate.passed:
        return Message(
            "Passed: no check shows {candidate} to be worse than {baseline} in {measure}. That leaves "
            "{undecided} of {count} check undecided, at a tolerance of {tolerance:g}.",
            "Passed: no check shows {candidate} to be worse than {baseline} in {measure}. That leaves "
            "{undecided} of {count} checks undecided, at a tolerance of {tolerance:g}.",
            undecided=sum(check.is_open for check in gate.checks),
            **values,
        )
    return Message(
        "Failed: {candidate} falls short of {baseline} in {measure}, in {failed} of {count} check, at a "
        "tolerance of {tolerance:g}.",
        "Failed: {candidate} falls short of {baseline} in {measure}, in {failed} of {count} checks, at a "
        "tolerance of {tolerance:g}.",
        failed=sum(check.fails for check in gate.checks),
        **values,
    )


def gate_sentences(gate: Gate, subject: GateSubject) -> list[Message]:
    """What failed, then what could not be decided: all images first, then the largest losses."""
    judged = (check for check in gate.checks if not _is_undefined(check))
    checks = sorted(judged, key=lambda check: (check.scope != "all", _change(check)))
    failed = [check for check in checks if check.fails]
    still_open = [check for check in checks if check.is_open and not check.fails]
    tested = [check for check in still_open if not math.isnan(check.interval[0])]
    lines = [_failure(check, subject) for check in failed[:MOST_LISTED]]
    lines += [_undecided(check, subject) for check in tested[:MOST_OPEN]]
    if more := failed[MOST_LISTED:]:
        lines.append(
            Message(
                "{count} more check failed: {scopes}.",
                "{count} more checks failed: {scopes}.",
                count=len(more),
                scopes=_scopes(more),
            )
        )
    if more := tested[MOST_OPEN:]:
        lines.append(
            Message(
                "{count} more check is undecided: {scopes}.",
                "{count} more checks are undecided: {scopes}.",
                count=len(more),
                scopes=_scopes(more),
            )
        )
    if few := [check for check in still_open if math.isnan(check.interval[0])]:
        lines.append(
            Message(
                "{count} check has fewer than the {few} images, or groups, that a test needs: {scopes}.",
                "{count} checks have fewer than the {few} images, or groups, that a test needs: {scopes}.",
                few=FEW_UNITS,
                count=len(few),
                scopes=_scopes(few),
            )
        )
    if undefined := [check for check in gate.checks[1:] if _is_undefined(check)]:
        lines.append(
            Message(
                "The metric is undefined in {count} check: {scopes}.",
                "The metric is undefined in {count} checks: {scopes}.",
                count=len(undefined),
                scopes=_scopes(undefined),
            )
        )
    return [*lines, *filter(None, [gate.groups.message])]


def in_order(gate: Gate) -> list[Check]:
    """The overall check first, then the failures, then the rest; each from the largest loss."""
    first, *others = gate.checks
    others.sort(key=lambda check: (not check.fails, _is_undefined(check), _change(check)))
    return [first, *others]


def checks_table(gate: Gate, subject: GateSubject) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "scope": _scope(check, subject).render(translate),
            "images": check.images,
            "baseline": check.baseline,
            "candidate": check.candidate,
            "difference": check.difference,
            "interval": interval_text(check.interval, signed=True, of=check.difference),
            "verdict": _outcome(check),
            "images_needed": f"{check.images_needed:,}" if check.images_needed else "",
        }
        for check in in_order(gate)
    )


def check_headings(gate: Gate) -> dict[str, str]:
    return {
        "scope": tr("Check"),
        "images": tr("Images tested"),
        "baseline": tr("Baseline"),
        "candidate": tr("Candidate"),
        "difference": tr("Difference"),
        "interval": interval_heading(is_corrected=len(gate.checks) > 1),
        "verdict": tr("Verdict"),
        "images_needed": tr("Images needed to decide"),
    }


def gate_markdown(gate: Gate, subject: GateSubject) -> str:
    verdict, *lines = (
        message.render(translate, for_markdown_file)
        for message in (gate_verdict(gate, subject), *gate_sentences(gate, subject))
    )
    table = to_markdown(titled(checks_table(gate, subject).head(1 + MOST_LISTED), check_headings(gate)))
    note = tr(
        "The only check is shown.",
        "The table shows {shown} of {count} checks. The classes, and each field's values, are corrected "
        "among themselves.",
        shown=min(len(gate.checks), 1 + MOST_LISTED),
        count=len(gate.checks),
    )
    bullets = "".join(f"- {line}\n" for line in lines)
    return "\n".join(filter(None, [f"**{verdict}**\n", bullets, table, f"{note}\n"]))


def _is_undefined(check: Check) -> bool:
    """A model that finds nothing may have no precision, and fails all the same."""
    return math.isnan(check.difference) and not check.never_found


def _change(check: Check) -> float:
    return -check.baseline if check.never_found and math.isnan(check.difference) else check.difference


def _outcome(check: Check) -> str:
    if check.never_found:
        return tr("✗ never found")
    if check.verdict == "undecided" and check.fails:
        return tr("✗ undecided, and fails")
    if check.verdict == "undecided":
        return tr("within tolerance") if check.within_tolerance else tr("undecided")
    return tr("✓ better") if check.verdict == "better" else tr("✗ worse")


def _failure(check: Check, subject: GateSubject) -> Message:
    if check.never_found and math.isnan(check.difference):
        return Message(
            "The candidate finds nothing in {scope}, where the baseline has {baseline}.",
            scope=_scope(check, subject),
            baseline=number(check.baseline),
        )
    if check.never_found:
        return Message("The candidate finds nothing in {evidence}.", evidence=_evidence(check, subject))
    if check.verdict == "worse":
        return Message("Worse in {evidence}.", evidence=_evidence(check, subject))
    return Message("Lower, which fails a strict gate, in {evidence}.", evidence=_evidence(check, subject))


def _undecided(check: Check, subject: GateSubject) -> Message:
    if check.images_needed is None:
        return Message(
            "Undecided in {evidence}. Only a wider tolerance would decide it.",
            evidence=_evidence(check, subject),
        )
    return Message(
        "Undecided in {evidence}. About {needed:,} such images would decide it; there are {images:,}.",
        evidence=_evidence(check, subject),
        needed=check.images_needed,
        images=check.images,
    )


def _evidence(check: Check, subject: GateSubject) -> Message:
    return Message(
        "{scope}: {baseline} → {candidate}, {difference} (95% interval: {interval})",
        scope=_scope(check, subject),
        baseline=number(check.baseline),
        candidate=number(check.candidate),
        difference=number(check.difference, signed=True),
        interval=interval_text(check.interval, signed=True, of=check.difference),
    )


def _scope(check: Check, subject: GateSubject) -> Message:
    if check.scope != "all":
        return _scope_words(check.scope)
    return Message("only {names}", names=subject.filters) if subject.filters else Message("all images")


def _scope_words(scope: str) -> Message:
    if scope == "all":
        return Message("all images")
    words = slice_words(parse_where([scope]))
    return words if str(words) == scope else Message("images with {slice}", slice=words)


def _scopes(checks: list[Check]) -> str:
    return examples(_scope_words(check.scope).render(translate) for check in checks)
