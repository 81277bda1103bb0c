"""The fitting script learns weights that find errors which it has not seen."""

from unittest.mock import patch

from benchmarks.audit import STREET, damaged_sets, ours, share_found
from benchmarks.audit_weights import fit
from metrics.detection.audit.features import WEIGHTS


def test_a_fit_from_blank_weights_finds_the_errors_of_another_seed():
    [(models, planted)] = damaged_sets(STREET[0], STREET[1:], [0])
    with patch.dict(WEIGHTS, {kind: dict.fromkeys(weights, 0.0) for kind, weights in WEIGHTS.items()}):
        assert share_found(ours(models.values()), planted) < 0.5
        WEIGHTS.update(fit([STREET], seeds=range(100, 105)))
        assert share_found(ours(models.values()), planted) > 0.9
