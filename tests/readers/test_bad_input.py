"""Bad input gets the one input error, with its place, and never another exception."""

import contextlib
import json
import os
import random
import re
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest

from metrics.detection.evaluation import Evaluation
from metrics.messages import InputError
from metrics.readers.files import limits
from tests.readers.loading import Upload, join, read_truth
from tests.readers.scene import MODELS, SIZES, TRUTHS, codes, upload, uploads, zipped

COCO, TABLE = uploads(TRUTHS["coco"]), uploads(MODELS["table"])
TRIALS = int(os.environ.get("CORRUPTION_TRIALS", "60"))
ODD_VALUES = [
    None,
    True,
    "",
    "x",
    -1,
    0,
    1e308,
    -1e308,
    10**30,
    2.5,
    [],
    {},
    [[]],
    [None],
    {"a": 1},
    [1, 2, 3, 4],
    "1,5",
]
ODD_WORDS = [
    "",
    "NaN",
    "inf",
    "1e999",
    "-1",
    "0",
    "x",
    '"',
    "9" * 5000,
    "1e300",
    "null",
    "[]",
    "é",
    "\x00",
    "\n",
    "1,5",
]


@pytest.mark.parametrize("bad", ["NaN", "ten"])
@pytest.mark.parametrize(
    ("name", "old", "place"),
    [
        ("coco", "302", r"coco\.json, record 4"),
        ("ultralytics", "0.42", r"predictions\.json, record 4"),
        ("table", "302", r"boxes\.csv, row 5"),
        ("json_lines", "302", r"boxes\.jsonl, row 4"),
        ("text", "302", r"b\.txt, line 2"),
        ("yolo", "0.85", r"b\.txt, line 2"),
        ("kitti", "302", r"b\.txt, line 2"),
        ("devkit", "302", r"dog\.txt, line 2"),
        ("voc", "302", r"b\.xml, object 2"),
        ("cvat", "302", r"annotations\.xml, object 4"),
        ("labelme", "302", r"b\.json, object 2"),
        ("label_studio", "75.5", r"export\.json, object 4"),
    ],
)
def test_a_bad_number_is_refused_with_its_place_or_skipped(name, old, place, bad):
    def spoiled(file):
        new = f'"{bad}"' if ".json" in file.name and bad != "NaN" else bad
        return upload(file.name, file.data.decode().replace(old, new))

    files = [spoiled(file) for file in uploads(MODELS[name])]
    with pytest.raises(InputError, match=f"{place}: .*--skip-invalid"):
        join(COCO, files)
    dataset = join(COCO, files, skip_invalid=True)
    assert sorted(dataset.predictions.score) == [0.125, 0.77, 0.81, 0.93]
    assert "invalid_skipped" in codes(dataset)


@pytest.mark.parametrize("line", ["cat 1 2 30", "cat 0.5 1 2 30 40", "cat 1 2 30 40 1", "cat"])
def test_a_line_with_too_few_or_too_many_numbers(line):
    with pytest.raises(InputError, match=r"a\.txt, line 3"):
        read_truth(upload("a.txt", f"cat 1 2 30 40\ncat 1 2 30 40\n{line}"))


def test_a_line_in_pixels_among_normalised_ones():
    with pytest.raises(InputError, match="line 3: The box is in pixels"):
        join(upload("a.txt", "0 .5 .5 .1 .1\n0 .5 .5 .1 .1\n0 50 50 10 10"), [])


@pytest.mark.parametrize("name", ["voc", "labelme"])
def test_a_damaged_file_among_others_is_not_passed_over(name):
    first, *others = uploads(TRUTHS[name])
    with pytest.raises(InputError, match=re.escape(first.name)):
        read_truth([Upload(first.name, first.data[:90]), *others])


def corrupt_bytes(data, chance):
    at = chance.randrange(len(data) + 1)
    words = re.split(rb"([\w.]+)", data)
    words[chance.randrange(len(words))] = chance.choice(ODD_WORDS).encode()
    end = at + chance.randrange(40)
    return chance.choice(
        [
            data[:at],
            data[at:],
            data[:at] + data[end:],
            data[:at] + chance.randbytes(3) + data[at + 1 :],
            data[:end] + data[at:],
            *[b"".join(words)] * 3,
        ]
    )


def corrupt_value(value, chance):
    if not value or not isinstance(value, list | dict) or chance.random() < 0.1:
        return chance.choice(ODD_VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.15:
        del value[key]
    else:
        value[key] = corrupt_value(value[key], chance)
    return value


def corrupted(files, chance):
    files = uploads(files)
    if chance.random() < 0.1:
        return Upload("a.zip", corrupt_bytes(zipped({each.name: each.data for each in files}).data, chance))
    at = chance.randrange(len(files))
    name, data = files[at].name, files[at].data
    if name.endswith(".json") and chance.random() < 0.7:
        data = json.dumps(corrupt_value(json.loads(data), chance)).encode()
    else:
        data = corrupt_bytes(data, chance)
    files[at] = Upload(name, data)
    return files[at] if chance.random() < 0.2 else files


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", MODELS)
def test_a_corrupted_file_gives_a_result_or_the_input_error(name):
    scored = 0
    for trial in range(TRIALS):
        chance = random.Random(f"{name} {trial}")
        sides = [(COCO, corrupted(MODELS[name], chance))]
        sides += [(corrupted(TRUTHS[name], chance), TABLE)] if name in TRUTHS else []
        for truth, model in sides:
            with contextlib.suppress(InputError):
                dataset = join(truth, model, image_sizes=SIZES, skip_invalid=trial % 2 == 1)
                for side in (dataset.objects, dataset.predictions):
                    assert np.isfinite(side.corners).all()
                    assert (side.label < len(dataset.classes)).all()
                assert np.isfinite(dataset.predictions.score).all()
                assert len(set(dataset.images)) == len(dataset.images)
                Evaluation(dataset).at(iou=0.5, confidence=0.25)
                scored += 1
    assert scored


def test_xml_entities_and_yaml_tags_do_nothing(tmp_path):
    (secret := tmp_path / "secret").write_text("secret")
    with pytest.raises(InputError, match="entities"):
        read_truth(
            upload(
                "a.xml", f'<!DOCTYPE a [<!ENTITY e SYSTEM "file://{secret}">]><annotation>&e;</annotation>'
            )
        )
    names = f"names: !!python/object/apply:os.remove ['{secret}']"
    read_truth(uploads({"a.txt": "0 .5 .5 .1 .1", "data.yaml": names}))
    assert secret.exists()


def test_a_path_in_a_zip_is_only_a_name(tmp_path, monkeypatch):
    (inner := tmp_path / "inner").mkdir()
    monkeypatch.chdir(inner)
    assert len(read_truth(zipped({"../a.txt": "0 .5 .5 .1 .1"}))) == 1
    assert list(tmp_path.rglob("*")) == [inner]


def sparse_file(path):
    with path.open("wb") as file:
        file.write(b"image,label,x1,y1,x2,y2\n")
        file.truncate(limits.FILE_BYTES + 1)


def zip_of(members, *, declared_size=None):
    def write(path):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in members():
                archive.writestr(name, data)
            for member in archive.infolist() if declared_size else ():
                member.file_size = declared_size

    return write


def many_members(path):
    """Only the Zip64 end records, which say how many members there are."""
    record = struct.pack("<4sQ2H2L4Q", b"PK\x06\x06", 44, 45, 45, 0, 0, *[limits.FILES + 1] * 2, 0, 0)
    path.write_bytes(
        b"PK\x03\x04" + record + struct.pack("<4sLQL", b"PK\x06\x07", 0, 4, 1) + b"PK\x05\x06" + bytes(18)
    )


def huge_photo():
    def chunk(data):
        return struct.pack(">L", len(data) - 4) + data + struct.pack(">L", zlib.crc32(data))

    header = chunk(b"IHDR" + struct.pack(">2L5B", 20_000, 10_001, 8, 0, 0, 0, 0))
    return [("a.png", b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT")), ("a.txt", "0 .5 .5 .1 .1")]


def text_of(text):
    return lambda path: path.write_text(text())


PAST_A_LIMIT = {
    "a.csv": (sparse_file, "1 GB"),
    "unpacked.zip": (zip_of(lambda: [(f"{n}.txt", "0") for n in range(5)], declared_size=1 << 30), "4 GB"),
    "files.zip": (many_members, "500,000 files"),
    "boxes.zip": (
        zip_of(lambda: ((f"{n}.txt", b"0 1 1 2 2\n" * 1_000_001) for n in range(50))),
        "50,000,000",
    ),
    "classes.txt": (text_of(lambda: "".join(f"c{n} 1 1 2 2\n" for n in range(20_001))), "20,000 classes"),
    "deep.json": (text_of(lambda: '{"annotations": [], "info": ' + "[" * 64 + "]" * 64 + "}"), "64 levels"),
    "deeper.json": (text_of(lambda: "[" * 10**6), "64 levels"),
    "deep.xml": (text_of(lambda: "<annotation>" + "<a>" * 10**6), "64 levels"),
    "yaml.zip": (
        zip_of(lambda: [("a.txt", "0 .5 .5 .1 .1"), ("data.yaml", "names: " + "[" * 9999)]),
        "64 levels",
    ),
    "photo.zip": (zip_of(huge_photo), "200 megapixels"),
}
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
from metrics.messages import InputError
from tests.readers.loading import join
try:
    join(sys.argv[1], [])
except InputError as error:
    print(error)
"""


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused_within_2_gb(name, tmp_path):
    write, words = PAST_A_LIMIT[name]
    write(tmp_path / name)
    command = [sys.executable, "-c", CAPPED, str(tmp_path / name)]
    assert words in subprocess.run(command, capture_output=True, text=True, check=True).stdout
