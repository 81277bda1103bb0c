"""The report's part on likely label mistakes."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from dashboard.i18n.language import tr
from dashboard.output import label_review
from dashboard.output.pictures.suspects import suspect_title, verdict_text
from dashboard.output.report.document import Report
from dashboard.output.text import plain_message
from dashboard.state.view import View
from metrics.tasks.detection.audit import FAVOURS, Audit

LISTED = 10


def add_labels(report: Report, view: View, audit: Audit, places: Sequence[int]) -> None:
    if not (places or audit.decisions):
        return
    report.heading(tr("Likely label mistakes"))
    report.paragraph(label_review.progress_sentence(audit))
    listed = [(audit.suspects[at], audit.decided.get(at)) for at in places[:LISTED]]
    columns = {
        tr("Suspect"): [suspect_title(each) for each, _ in listed],
        tr("Image"): [each.image for each, _ in listed],
        tr("Reason"): [plain_message(each.reason) for each, _ in listed],
        tr("Likelihood"): [each.likelihood for each, _ in listed],
        tr("Decision"): [verdict_text(decision, each) for each, decision in listed],
    }
    report.table(pd.DataFrame(columns))
    if any(each.verdict == "accepted" for each in audit.decisions):
        effect = label_review.effect_table(audit, view)
        report.table(effect, label_review.effect_headings(view))
        original = tr("All other numbers in this report use the original truth.")
        report.bullets(filter(None, (label_review.order_sentence(effect), FAVOURS, original)))
