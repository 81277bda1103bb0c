"""What is usual for a class in this truth: its shape and place, its company, and how often it is seen."""

from __future__ import annotations

import numpy as np

from metrics.core.arrays import Floats, Ints, expand_ranges, running_total
from metrics.detection.audit.evidence import adjusted, size_bands
from metrics.detection.dataset import Dataset

_PRIOR_LABELS = 5
"""A class with few labels borrows this many from all classes."""


class ClassStatistics:
    def __init__(self, dataset: Dataset, rows: Ints) -> None:
        """`rows` are the objects to learn from."""
        truth = dataset.objects
        self._image, self._label, self._corners = truth.image[rows], truth.label[rows], truth.corners[rows]
        self._classes, self._images = len(dataset.classes), len(dataset.images)
        self._present, self._counts = np.unique(self._key(self._image, self._label), return_counts=True)

    def oddness(self, label: Ints, corners: Floats) -> tuple[Floats, Floats]:
        """How far a box's proportions, and its height for its level in the image, are from its class's."""
        (known_shape, known_height, known_level), (shape, height, level) = map(
            _traits, (self._corners, corners)
        )
        mean_level, mean_height = self._mean(known_level), self._mean(known_height)
        across, up = known_level - mean_level[self._label], known_height - mean_height[self._label]
        slope = self._mean(across * up) / np.maximum(self._mean(across**2), 1e-12)
        residual = height - mean_height[label] - slope[label] * (level - mean_level[label])
        mean_shape = self._mean(known_shape)
        return (
            self._distance(shape - mean_shape[label], known_shape - mean_shape[self._label], label),
            self._distance(residual, up - slope[self._label] * across, label),
        )

    def others_of_class(self, image: Ints, label: Ints) -> Ints:
        """How many labels of the class the image has."""
        keys = self._key(image, label)
        at = np.searchsorted(self._present, keys)
        return np.where(np.append(self._present, -1)[at] == keys, np.append(self._counts, 0)[at], 0)

    def strangeness(self) -> Floats:
        """By label, 0 to 1: how seldom its class, on other images, is with the classes around it here."""
        image, label = np.divmod(self._present, self._classes)
        per_image = np.bincount(image, minlength=self._images)
        first = np.repeat(np.arange(len(image)), per_image[image])
        second = expand_ranges(running_total(per_image)[image], per_image[image])
        first, second = first[first != second], second[first != second]
        _, pair, together = np.unique(
            label[first] * self._classes + label[second], return_inverse=True, return_counts=True
        )
        unheard_of = np.bincount(first, 1 / together[pair], len(image)) / np.maximum(per_image[image] - 1, 1)
        return (unheard_of / self._counts)[
            np.searchsorted(self._present, self._key(self._image, self._label))
        ]

    def usual(self, values: Floats) -> Floats:
        """By label: what a value from 0 to 1 comes to for labels of its size, its class and its image."""
        expected = np.full(len(values), values.mean() if len(values) else 0.0)
        bands = size_bands(self._corners)
        for group in (bands, bands, self._label, self._image):
            expected = adjusted(expected, values, group)
        return expected

    def _key(self, image: Ints, label: Ints) -> Ints:
        return image.astype(np.int64) * self._classes + label

    def _mean(self, values: Floats) -> Floats:
        borrowed = _PRIOR_LABELS * values.sum() / max(len(values), 1)
        counts = np.bincount(self._label, minlength=self._classes)
        return (np.bincount(self._label, values, self._classes) + borrowed) / (counts + _PRIOR_LABELS)

    def _distance(self, deviation: Floats, known: Floats, label: Ints) -> Floats:
        return np.minimum(np.abs(deviation) / (self._mean(np.abs(known))[label] + 0.05), 6)


def _traits(corners: Floats) -> tuple[Floats, Floats, Floats]:
    width, height = np.log(np.maximum(corners[:, 2:] - corners[:, :2], 1e-6)).T
    return width - height, height, corners[:, 3]
