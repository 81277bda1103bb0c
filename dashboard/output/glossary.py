"""Each metric's name, its one-line explanation and its lesson."""

from __future__ import annotations

from dataclasses import dataclass

from dashboard.i18n.language import later, translate


@dataclass(frozen=True)
class Term:
    name: str
    line: str
    lesson: str


TERMS = {
    "iou": Term(
        later("IoU"), later("The area that two shapes share, over the area they cover together."), "iou"
    ),
    "tp": Term(later("TP"), later("True positives: predictions that are right."), "outcomes"),
    "fp": Term(later("FP"), later("False positives: predictions that are wrong."), "outcomes"),
    "fn": Term(later("FN"), later("False negatives: positives that were missed."), "outcomes"),
    "tn": Term(later("TN"), later("True negatives: negatives that were rightly left alone."), "outcomes"),
    "accuracy": Term(later("Accuracy"), later("The share of all decisions that are right."), "accuracy"),
    "precision": Term(
        later("Precision"), later("The share of predictions that are right."), "precision-recall"
    ),
    "recall": Term(later("Recall"), later("The share of positives that are found."), "precision-recall"),
    "specificity": Term(later("Specificity"), later("The share of negatives that are left alone."), "roc"),
    "f1": Term(
        later("F1"),
        later("The harmonic mean of precision and recall: high only if both are."),
        "precision-recall",
    ),
    "roc_auc": Term(later("ROC AUC"), later("The chance that a positive outscores a negative."), "roc"),
    "image_roc_auc": Term(
        later("ROC AUC (images)"),
        later("How well the scores tell the images that hold a class from those that do not."),
        "roc",
    ),
    "ap": Term(
        later("AP"),
        later("Average precision: the area under the precision–recall curve, over all scores."),
        "ap",
    ),
    "ap50": Term(later("AP50"), later("AP at an IoU threshold of 0.50."), "map"),
    "ap75": Term(later("AP75"), later("AP at an IoU threshold of 0.75."), "map"),
    "oks": Term(
        later("OKS"),
        later("Object keypoint similarity: how near an object's keypoints were found, from 0 to 1."),
        "shapes",
    ),
    "ap50_95": Term(later("AP50:95"), later("AP averaged over ten IoU thresholds, 0.50 to 0.95."), "map"),
    "map": Term(
        later("mAP"), later("Mean average precision: the mean AP of the classes that have objects."), "map"
    ),
    "mean_image_precision": Term(
        later("Image precision"),
        later("Each image's precision, averaged over images. Some tutorials call it AP; it is not."),
        "ap",
    ),
    "hota": Term(
        later("HOTA"), later("Finding and following in one number: the root of DetA times AssA."), "tracking"
    ),
    "deta": Term(later("DetA"), later("How well objects are found: TP / (TP + FP + FN)."), "tracking"),
    "assa": Term(later("AssA"), later("How well a found object keeps one track, from 0 to 1."), "tracking"),
    "loca": Term(later("LocA"), later("The mean IoU of the boxes that HOTA matches."), "tracking"),
    "mota": Term(
        later("MOTA"),
        later("1 − (misses + false alarms + switches) / objects. It can be negative."),
        "tracking",
    ),
    "motp": Term(later("MOTP"), later("The mean IoU of the boxes that MOTA matches."), "tracking"),
    "idf1": Term(later("IDF1"), later("F1, where each object may be found by one track only."), "tracking"),
    "id_switches": Term(
        later("ID switches"), later("How often an object goes on under another track's id."), "tracking"
    ),
    "fragments": Term(later("Fragments"), later("How often a lost object is found again."), "tracking"),
    "mostly_tracked": Term(
        later("Mostly tracked"), later("Objects that are found in over 80% of their frames."), "tracking"
    ),
    "partly_tracked": Term(
        later("Partly tracked"), later("Objects that are found in 20% to 80% of their frames."), "tracking"
    ),
    "mostly_lost": Term(
        later("Mostly lost"), later("Objects that are found in under 20% of their frames."), "tracking"
    ),
    "dice": Term(
        later("Dice"),
        later("Twice the shared pixels, over the sum of both areas. It is F1 of pixels."),
        "pixels",
    ),
    "miou": Term(
        later("mIoU"), later("The mean of the classes' IoU, from one matrix of all pixels."), "pixels"
    ),
    "mean_dice": Term(later("Mean Dice"), later("The mean of the classes' Dice."), "pixels"),
    "pixel_accuracy": Term(
        later("Pixel accuracy"), later("The share of pixels that get the right class."), "pixels"
    ),
    "mean_accuracy": Term(
        later("Mean recall"),
        later("The mean over classes of the share of their pixels that is found."),
        "pixels",
    ),
    "frequency_weighted_iou": Term(
        later("Weighted IoU"), later("The classes' IoU, each weighted by its true pixels."), "pixels"
    ),
    "mean_image_miou": Term(
        later("mIoU by image"), later("Each image's own mIoU, averaged over images."), "pixels"
    ),
    "mean_image_dice": Term(
        later("Dice by image"), later("Each image's own Dice, averaged over images."), "pixels"
    ),
    "mcc": Term(later("MCC"), later("The correlation of truth and prediction, from −1 to 1."), "accuracy"),
    "average_precision": Term(
        later("AP"),
        later("Average precision: the area under the precision–recall curve, over all scores."),
        "pr-curve",
    ),
    "top_k_accuracy": Term(
        later("Top-k accuracy"), later("How often the true class is among the k top scores."), "accuracy"
    ),
    "precision_at_k": Term(later("P@k"), later("The share of the first k that are relevant."), "retrieval"),
    "recall_at_k": Term(
        later("Recall@k"), later("The share of the relevant documents that are in the first k."), "retrieval"
    ),
    "f1_at_k": Term(later("F1@k"), later("The harmonic mean of P@k and recall@k."), "retrieval"),
    "ndcg": Term(
        later("nDCG"), later("Grades discounted by rank, as a share of the best order's."), "retrieval"
    ),
    "ndcg_at_k": Term(later("nDCG@k"), later("nDCG of the first k documents."), "retrieval"),
    "MAP": Term(later("MAP"), later("The mean of the queries' AP."), "retrieval"),
    "mrr": Term(later("MRR"), later("The mean of 1 / the rank of the first relevant document."), "retrieval"),
    "r_precision": Term(
        later("R-precision"),
        later("Precision at the rank that equals the number of relevant documents."),
        "retrieval",
    ),
    "aupr": Term(later("AUPR"), later("The area under mean P@k against mean recall@k."), "retrieval"),
}


def name_of(key: str) -> str:
    return translate(TERMS[key].name)


def explain(key: str) -> str:
    return translate(TERMS[key].line)
