"""Order, container and size do not matter, in any format of any task."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pytest

import metrics
from metrics.detection.evaluation import Evaluation
from metrics.readers.classification.formats import FORMATS as CLASSIFICATION_FORMATS
from metrics.readers.detection.formats import FORMATS as DETECTION_FORMATS
from metrics.readers.retrieval.formats import FORMATS as RETRIEVAL_FORMATS
from tests.laws import writers
from tests.readers.loading import Upload, join
from tests.readers.scene import OBJECTS, SIZES, TRUTHS, as_csv, rows_of, upload, uploads, zipped

LARGE = (1 << 20) + (1 << 16)
"""Past every size at which a reader samples, slices or uses a second thread."""
SEEDS = range(4)


def distinct_scores(count, chance):
    return [each / 1000 for each in chance.sample(range(1, 500), count // 2)] + [
        each / 1000 for each in chance.sample(range(501, 1000), count - count // 2)
    ]


def boxes(chance):
    """Near the objects, and at times none on the first image."""
    near = chance.choices(OBJECTS[chance.choice([0, 2]) :], k=12)
    scores = distinct_scores(len(near), chance)
    return [
        (*row[:2], *(each + chance.randrange(-2, 3) for each in row[2:]), score)
        for row, score in zip(near, scores, strict=True)
    ]


def read_boxes(source, format):
    found = metrics.read_detections(source, format=format.key if format.is_variant else None)
    images = [found.images[at].title.rpartition("/")[2] for at in found.image]
    numbers = found.numbers if found.score is None else np.column_stack([found.numbers, found.score])
    labels = [found.labels[at].title for at in found.label]
    return Counter(zip(images, labels, map(tuple, numbers.tolist()), strict=True))


def samples(chance):
    return [(at % 2, score) for at, score in enumerate(distinct_scores(12, chance))]


def read_samples(source, _):
    (model,) = metrics.read_predictions(source)
    return Counter(zip(model.truth.tolist(), model.scores.tolist(), strict=True))


def hits(chance):
    ranked = enumerate(sorted(distinct_scores(12, chance), reverse=True))
    documents = chance.sample(range(100, 999), 12)
    return [(f"q{at // 4}", f"d{documents[at]}", at % 4 + 1, score) for at, score in ranked]


def read_hits(source, format):
    if format.key == "trec-qrels":
        found = metrics.read_qrels(source)
        values = found.grades
    else:
        (found,) = metrics.read_runs(source)
        values = found.scores
    queries = [query.partition("-")[0] for query in found.queries]
    return Counter(zip(queries, found.documents, values.tolist(), strict=True))


class Case(NamedTuple):
    format: object
    write: Callable
    records: Callable
    reader: Callable

    def files(self, records):
        return uploads(self.write(records))

    def read(self, source):
        """How often each record was read."""
        return self.reader(source, self.format)


TASKS = {
    "detection": (DETECTION_FORMATS, writers.DETECTION, boxes, read_boxes),
    "classification": (CLASSIFICATION_FORMATS, writers.CLASSIFICATION, samples, read_samples),
    "retrieval": (RETRIEVAL_FORMATS, writers.RETRIEVAL, hits, read_hits),
}
# A format without a writer fails here.
CASES = {
    f"{task} {format.key}": Case(format, by_key[format.key], records, reader)
    for task, (formats, by_key, records, reader) in TASKS.items()
    for format in formats
}
each_format = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


@each_format
def test_shuffled_records(case):
    for chance in map(random.Random, SEEDS):
        records = case.records(chance)
        expected = case.read(case.files(records))
        assert expected.total() == len(records)
        for _ in range(2):
            files = case.files(chance.sample(records, len(records)))
            assert case.read(chance.sample(files, len(files))) == expected


@pytest.mark.parametrize("format", DETECTION_FORMATS, ids=lambda format: format.key)
def test_shuffled_detections_get_the_same_score(format):
    def scored(records):
        files = uploads(writers.DETECTION[format.key](records))
        options = {"format": format.key} if format.is_variant else {}
        assert metrics.read_detections(files, **options).origin.format == format.key
        dataset = join(uploads(TRUTHS["coco"]), files, image_sizes=SIZES, class_offset=0, **options)
        result = Evaluation(dataset).at(iou=0.5, confidence=0.5)
        return rows_of(dataset, "predictions"), result.counts, dataset.has_scores and result.map

    chance = random.Random(0)
    records = boxes(chance)
    assert scored(chance.sample(records, len(records))) == scored(records)


@each_format
def test_a_folder_a_zip_or_gzipped_files(case, tmp_path):
    files = case.files(case.records(random.Random(0)))
    for each in files:
        (tmp_path / each.name).write_bytes(each.data)
    expected = case.read(files)
    assert case.read(tmp_path) == expected
    assert case.read(zipped({f"export/{each.name}": each.data for each in files})) == expected
    assert case.read([Upload(f"{each.name}.gz", gzip.compress(each.data)) for each in files]) == expected


def with_unused(file, remark):
    """A key beside each score, an attribute on each element, a last column or, in bare lines, a comment."""

    def noted(record):
        return record | {"remark": remark} if {"score", "scores", "confidence"} & record.keys() else record

    text = file.data.decode()
    if file.name.endswith(".json"):
        text = json.dumps(json.loads(text, object_hook=noted))
    elif file.name.endswith((".jsonl", ".ndjson", ".odgt")):
        text = writers.json_lines(json.loads(line, object_hook=noted) for line in text.splitlines())
    elif file.name.endswith(".xml"):
        text = re.sub(r"<(\w+)", rf'<\1 remark="{remark}"', text)
    elif file.name.endswith(".csv") and not re.search(r",\d", text.partition("\n")[0]):
        header, *rows = text.splitlines()
        text = "\n".join([f"{header},remark", *(f"{row},{remark}" for row in rows)])
    elif not file.name.endswith(("classes.txt", ".yaml")):
        text = f"# {remark}\n{text}"
    return upload(file.name, text)


@each_format
def test_an_unused_column_or_key(case):
    for chance in map(random.Random, SEEDS):
        files, remark = case.files(case.records(chance)), chance.choice(["checked twice", "第二次", "n/a"])
        assert case.read([with_unused(each, remark) for each in files]) == case.read(files)


@pytest.mark.parametrize("place", [0, 7, -1], ids=["first", "between", "last"])
@each_format
def test_an_unused_key_on_one_record_alone(case, place):
    """Whichever record it is on, it decides nothing for the others."""
    files = case.files(case.records(random.Random(1)))
    marked = [with_unused(each, "ONCE") for each in files]
    count = sum(each.data.count(b"ONCE") for each in marked)
    kept = iter(at == place % count for at in range(count))
    only = rb'(?:, "remark": "| remark="|,|# )ONCE"?'

    def one(found):
        return found[0] if next(kept) else b"," * found[0].startswith(b",O")

    assert case.read([Upload(each.name, re.sub(only, one, each.data)) for each in marked]) == case.read(files)


@pytest.mark.parametrize("between", [",", ";", "\t"])
@pytest.mark.parametrize("note", ['"1920,1080"', '"0,5"', "1.5"])
def test_an_unused_column_does_not_choose_the_decimal_mark(between, note):
    def table(*rows):
        return upload("a.csv", "\n".join(between.join(row.split()) for row in rows))

    found = metrics.read_detections(
        table("image label x1 y1 x2 y2 size", f"a cat 1.315 2.315 676.315 9.315 {note}")
    )
    assert found.numbers.tolist() == [[1.315, 2.315, 676.315, 9.315]]
    (model,) = metrics.read_predictions(table("label score note", f"0 2.315 {note}", f"1 676.315 {note}"))
    assert model.scores.tolist() == [2.315, 676.315]


@pytest.mark.parametrize("place", [(0, 0), (333, 30), (699, 49)])
def test_one_polygon_anywhere_among_many_boxes_is_read(place):
    rows = [["0 0.5 0.5 0.2 0.2"] * 50 for _ in range(700)]
    rows[place[0]][place[1]] = "0 0.1 0.1 0.3 0.1 0.2 0.4"
    truth = metrics.read_truth(uploads({f"{at:03}.txt": "\n".join(own) for at, own in enumerate(rows)}))
    assert truth.numbers[50 * place[0] + place[1]].round(6).tolist() == [0.2, 0.25, 0.2, 0.3]


def repeated(case, records, times):
    """A run lists a document once for a query, so each repeat of it has queries of its own."""
    if case.records is hits:
        return [(f"{query}-{at}", *rest) for at in range(times) for query, *rest in records]
    return records * times


@each_format
def test_a_dozen_records_or_a_megabyte_of_them(case):
    records = case.records(random.Random(0))
    few, more = (max(len(each.data) for each in case.files(repeated(case, records, n))) for n in (10, 20))
    times = 10 * LARGE // (more - few) + 1
    files = case.files(repeated(case, records, times))
    assert max(len(each.data) for each in files) > 1 << 20
    assert case.read(files) == {record: n * times for record, n in case.read(case.files(records)).items()}


@pytest.mark.parametrize("count", [100, 40_000], ids=["small", "large"])
@pytest.mark.parametrize("place", [0, 1, 90], ids=["above the header", "below it", "far down"])
@pytest.mark.parametrize(
    "odd", ["# note,,,,,", "# note,,,,,,", "# note", "# a note, of two cells", "", ",,,,,,", " "]
)
def test_a_comment_or_a_blank_row_in_a_csv_is_no_image(odd, place, count):
    header = ["image", "label", "x1", "y1", "x2", "y2", "score"]
    rows = as_csv(header, [("a.jpg", "cat", 10, 20, 110, 90.5, 0.875)] * count).splitlines()
    rows.insert(place, odd)
    found = metrics.read_detections(upload("boxes.csv", "\n".join(rows)))
    assert ([image.title for image in found.images], len(found)) == (["a.jpg"], count)
    assert found.origin.record[-1] == len(rows)
