import csv
import io
import math

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image

from dashboard.output.exports import to_csv, to_latex, to_markdown
from dashboard.output.photos import open_photo
from dashboard.output.text import for_markdown
from metrics.readers.files.photos import photo_size
from metrics.readers.files.sources import Upload, open_source
from tests.awkward import NAMES

TABLE = pd.DataFrame({"=name": NAMES, "ap": [math.nan, *[-0.25] * (len(NAMES) - 1)]})


def saved(picture, kind, **settings):
    file = io.BytesIO()
    picture.save(file, kind, **settings)
    return file.getvalue()


def size_for_scoring(content):
    (photo,) = open_source(Upload("a.jpg", content)).photos
    return photo_size(photo)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
def test_a_photo_is_turned_upright_and_keeps_its_full_size_for_the_boxes(kind):
    stored, exif = Image.new("RGB", (400, 200)), Image.Exif()
    stored.paste("white", (0, 0, 200, 200))
    exif[ExifTags.Base.Orientation] = 6
    content = saved(stored, kind, exif=exif.tobytes())
    photo = open_photo(content, longest=100)
    assert size_for_scoring(content) == (200, 400)
    assert (photo.size, photo.picture.size) == ((200, 400), (50, 100))
    assert photo.picture.getpixel((25, 10))[0] > 240 > 15 > photo.picture.getpixel((25, 90))[0]


def test_a_turn_outside_the_exif_moves_neither_the_photo_nor_the_boxes():
    content = saved(Image.new("RGB", (40, 20)), "JPEG", xmp=b'<x tiff:Orientation="6"/>')
    assert open_photo(content).picture.size == size_for_scoring(content) == (40, 20)


def test_a_photo_past_pillows_own_limit_is_turned_too(monkeypatch):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    content = saved(Image.new("RGB", (40, 20)), "JPEG", exif=exif)
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert size_for_scoring(content) == (20, 40)


def test_a_sixteen_bit_photo_is_not_clipped_to_white():
    stored = Image.fromarray(np.array([[1000, 2000, 3000]], dtype=np.uint16))
    assert np.allclose(np.array(open_photo(saved(stored, "PNG")).picture)[0, :, 0], [0, 127, 255], atol=1)


def test_a_broken_photo_is_no_photo():
    assert open_photo(b"not a picture") is None
    assert open_photo(saved(Image.effect_noise((99, 99), 50), "PNG")[:2000]) is None


def test_csv_keeps_text_from_running_and_numbers_as_numbers():
    header, *rows = csv.reader(io.StringIO(to_csv(TABLE).decode("utf-8-sig")))
    assert header == ["'=name", "ap"] and [row[1] for row in rows[:2]] == ["", "-0.25"]
    assert [row[0] for row in rows] == [f"'{name}" if name == "=1+1" else name for name in NAMES]


def test_markdown_and_latex_escape_names():
    markdown, latex = to_markdown(TABLE), to_latex(TABLE)
    for text in (r"| background | – |", r"\<b\>x\</b\>", r"\[a\](b)", r"\$x\$"):
        assert text in markdown
    for text in (r"background & -- \\", "$<$b$>$x", "{[}a](b)", r"$\$$x$\$$ & $-$0.250"):
        assert text in latex


def test_latex_has_every_cell_of_a_large_table_even_under_equal_headings():
    latex = to_latex(pd.DataFrame([[1, 2, 3]] * 200, columns=["a_", "a_", "b"]))
    assert latex.count(r"1 & 2 & 3 \\") == 200 and r"a\_ & a\_ & b" in latex


def test_copied_text_has_no_invisible_characters():
    assert to_markdown(pd.DataFrame({"AP50:95": ["www.a -> b"]})).isascii()
    assert for_markdown("--class-offset -1").isascii()
