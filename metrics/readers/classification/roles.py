"""The roles of a classifier's columns, and which of several holds the true labels."""

from __future__ import annotations

from metrics.classification.labels import Labels
from metrics.messages import Message
from metrics.readers.tables.roles import Role
from metrics.readers.tables.table import Table


def labels_in(table: Table, column: str) -> Labels:
    codes, texts = table.codes(column)
    distinct = Labels.of(texts)
    return Labels(distinct.names, distinct.codes[codes])


def _contradicts(table: Table, label: str, other: str) -> bool:
    """Whether the other column names the same classes, and differs in some row."""
    truth = labels_in(table, label)
    codes = labels_in(table, other).spelled_as(truth.names).among(truth.names)
    return bool((codes >= 0).mean() > 0.5 and (codes != truth.codes).any())


LABEL = Role(
    "label",
    "label labels target ytest y class outcome observed obs diagnosis category 标签 类别",
    side="truth",
    sure="truth groundtruth gt actual gold true 真实值 真值 实际值",
    conflict=_contradicts,
)
PREDICTED = Role(
    "predicted",
    "ypred predictedlabel predictedclass predlabel predclass predictionlabel predicted prediction "
    "predictions pred preds yhat 预测标签 预测类别 预测值 预测结果 预测",
)
LABEL_LIST = Role(
    "label", "tags genres categories classes topics targets findings findinglabels", side="truth"
)
PREDICTED_LIST = Role(
    "predicted",
    "predictedlabels predlabels predictedtags predtags predictedclasses labelspred predictedgenres",
)
CONFIDENCE = Role("score", "score confidence conf probability prob predictionscore")
SAMPLE_ID = Role(
    "id",
    "id sampleid rowid patientid subjectid caseid userid imageid uid uuid filename file path image sample "
    "patient person subject name index idx row unnamed0 编号 序号 样本 文件名",
)
_EITHER_SIDE = Role("predicted", "label labels class category 标签 类别")


def label_column(table: Table, chosen: str | None) -> str:
    return LABEL.match(table, chosen, Message("No column is headed as the true label."))


def answer_column(table: Table, label: str) -> str | None:
    """Beside `ground_truth`, a `label` that differs from it is the model's, as in Transformers' output."""
    others = _EITHER_SIDE.find_all(table.columns)
    return _EITHER_SIDE.find(each for each in others if _contradicts(table, label, each))
