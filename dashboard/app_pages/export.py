"""Tables, figures and methods for a paper, and one page for whoever decides."""

from collections.abc import Sequence

from dashboard.detection.compared_models import choose_metric
from dashboard.detection.controls import current_view
from dashboard.detection.leaderboard import standings_of
from dashboard.output.report.detection import detection_report
from dashboard.output.write_ups.detection import chosen_views, detection_write_up
from dashboard.paper.views import show_export
from dashboard.state.session import current_work
from dashboard.write_up import WriteUp

view = current_view()


def write_up(models: Sequence[str]) -> WriteUp | None:
    standings = standings_of(chosen_views(view, models))
    return detection_write_up(standings) if standings else None


show_export(
    "detection",
    write_up,
    lambda cover: detection_report(view, cover, decisions=current_work().decisions),
    has_images=True,
    more_controls=lambda: choose_metric(view),
)
