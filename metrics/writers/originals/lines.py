"""YOLO and DOTA: a text file for each image, with a line for each label."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property

from metrics.readers.detection.boxes.image_paths import folders, stem
from metrics.readers.detection.lines.text_rows import is_number, split_rows
from metrics.writers.labels import ExportedLabel
from metrics.writers.originals.changes import Change, Originals, Record
from metrics.writers.originals.text_files import spelled
from metrics.writers.yolo import LineKind, line_kind, numbers_of

_LINE = re.compile(r"([^\r\n]*)(\r\n|\r|\n|$)")


class Line:
    def __init__(self, text: str, ending: str) -> None:
        self.text, self.ending = text, ending

    @property
    def words(self) -> list[str]:
        return split_rows(self.text.replace("\ufeff", ""))[0]

    @property
    def gap(self) -> str:
        first, second = self._spans()[1:3]
        return self.text[first[1] : second[0]]

    def set(self, start: int, end: int, words: Sequence[str]) -> None:
        spans = self._spans()
        self.text = self.text[: spans[start][0]] + self.gap.join(words) + self.text[spans[end - 1][1] :]

    def _spans(self) -> list[tuple[int, int]]:
        spans = [(0, 0)]
        for word in self.words:
            # The readers do not see marks without width.
            found = re.compile("[\u200b\ufeff]*".join(map(re.escape, word))).search(self.text, spans[-1][1])
            assert found
            spans.append(found.span())
        return spans[1:]


class _LineFiles:
    def __init__(self, originals: Originals) -> None:
        self.originals = originals
        self.lines = cache(self._read)

    def apply(
        self,
        changes: Sequence[Change],
        edit: Callable[[Line, Change], None],
        new_words: Callable[[ExportedLabel, Line], list[str]],
    ) -> None:
        by_path = defaultdict(list)
        for change in changes:
            by_path[change.record.path if change.record else self._path_of(change.image)].append(change)
        for path, own in by_path.items():
            file, lines = self.originals.open(path), dict(enumerate(self._read(path)))
            is_open_ended = bool(file.text) and file.text[-1] not in "\r\n"
            newline = file.newline if re.search("[\r\n]", file.text) else self.like().ending or "\n"
            for at, change in enumerate(own, len(lines)):
                if change.record and change.new:
                    edit(lines[change.record.number], change)
                elif change.record:
                    del lines[change.record.number]
                elif change.new:
                    like = self.like(image=change.image)
                    lines[at] = Line(like.gap.join(new_words(change.new, like)), newline)
            text = "".join(line.text + (line.ending or newline) for line in lines.values())
            file.replace(0, len(file.text), text.removesuffix(newline) if is_open_ended else text)

    def like(self, image: int | None = None) -> Line:
        """A line of this image, or else of any."""
        record = self.originals.example(image=image) or self.originals.example()
        return self.at(record) if record else Line("0 0 0 0 0", "\n")

    def at(self, record: Record) -> Line:
        return self.lines(record.path)[record.number]

    def _read(self, path: str) -> list[Line]:
        return [Line(*each.groups()) for each in _LINE.finditer(self.originals.open(path).text) if each[0]]

    def _path_of(self, image: int) -> str:
        """An image without objects may have no file yet."""
        name = self.originals.images[image].title
        if name in self._label_paths:
            return name
        usual = [folder for folder, _ in self._folders.most_common()] or [""]
        folder = next((each for each in usual if folders(f"{each}/")[-1:] == folders(name)[-1:]), usual[0])
        return f"{folder}/{stem(name)}.txt".lstrip("/")

    @cached_property
    def _label_paths(self) -> set[str]:
        return set(self.originals.label_paths)

    @cached_property
    def _folders(self) -> Counter[str]:
        """Of the scored images' label files."""
        names = (image.title for image in self.originals.images)
        return Counter(name.rpartition("/")[0] for name in names if name in self._label_paths)


def apply_to_yolo(originals: Originals, changes: Sequence[Change]) -> None:
    truth, first = originals.after, 1 + (originals.reading.score_column == "second")
    usual = line_kind(truth)

    def numbers(label: ExportedLabel, kind: LineKind, like: Line) -> list[str]:
        values = numbers_of(truth, label, kind).tolist()
        if kind == "box" and originals.reading.layout != "cxcywh":
            values = originals.box_numbers(label.corners / (truth.dataset.extent(label.image) * 2))
        return spelled(values, like.words, are_fractions=True)

    def edit(line: Line, change: Change) -> None:
        assert change.old and change.new
        if change.is_moved and change.old.polygon is None:
            line.set(first, first + 4, numbers(change.new, "box", line))
        elif change.is_moved and change.old.polygon is not None:
            kind: LineKind = "polygon" if change.old.mask else "rotated"
            line.set(1, 1 + change.old.polygon.size, numbers(change.new, kind, line))
        if change.is_relabelled:
            line.set(0, 1, [str(originals.class_id(change.new.label))])

    def new_words(label: ExportedLabel, like: Line) -> list[str]:
        # Ultralytics leaves out an image whose file mixes boxes with polygons.
        kind, count = usual, len(like.words) - 1
        if kind != "pose" and originals.example(image=label.image):
            kind = "box" if count < 6 else "polygon" if kind == "box" else kind
        words = numbers(label, kind, like)
        if kind == "pose" and count < len(words):  # Its keypoints have no visibilities.
            words = [word for at, word in enumerate(words) if at < 4 or at % 3]
        if originals.read.has_scores:
            words.insert(0 if first == 2 else len(words), "1")
        return [str(originals.class_id(label.label)), *words]

    _LineFiles(originals).apply(changes, edit, new_words)


def apply_to_dota(originals: Originals, changes: Sequence[Change]) -> None:
    files = _LineFiles(originals)

    def class_end(line: Line) -> int:
        words = line.words[: -1 if line.words[-1] == "difficult" else None]
        return len(words) - (len(words) > 9 and is_number(words[-1]))

    def class_words(label: int) -> list[str]:
        record = originals.example(label=label)
        return (
            files.at(record).words[8 : class_end(files.at(record))]
            if record
            else [originals.class_name(label)]
        )

    def corners(label: ExportedLabel, like: Line) -> list[str]:
        points = label.frame if label.quad is None else label.quad
        return spelled(points.ravel().tolist(), like.words[:8], are_fractions=originals.read.is_normalised)

    def edit(line: Line, change: Change) -> None:
        assert change.new
        if change.is_relabelled:
            line.set(8, class_end(line), class_words(change.new.label))
        if change.is_moved:
            line.set(0, 8, corners(change.new, line))

    def new_words(label: ExportedLabel, like: Line) -> list[str]:
        last = ["1" if originals.read.has_scores else "0"] * is_number(like.words[-1])
        return [*corners(label, like), *class_words(label.label), *last]

    files.apply(changes, edit, new_words)
