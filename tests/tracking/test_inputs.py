"""One scene in every form that tracks come in."""

import io
import json
from types import SimpleNamespace

import av
import numpy as np
import pytest
from PIL import Image

import metrics
from dashboard.state.startup import FOLDER
from metrics.messages import NeedsChoice
from metrics.options import Options
from metrics.project import Upload
from metrics.project.draft import Draft
from metrics.project.loader import load
from metrics.project.task import task_named
from tests.tracking.scenes import video

SIZE = 400
NAMES = ("walk", "run")


def scene(names=NAMES):
    random = np.random.default_rng(1)
    return {name: video(random, 12, 3, distractors=False) for name in names}


def text(rows, between=","):
    return "".join(between.join(map(str, row)) + "\n" for row in rows)


def corners(row):
    return row[2], row[3], row[2] + row[4], row[3] + row[5]


def in_frame(rows, frame):
    return [row for row in rows if row[0] == frame]


# Each takes the rows by video, and gives the files. A truth's rows end in 1, which serves as its mark.


def mot(videos):
    return {f"{name}.txt": text((*row, -1, -1, -1) for row in rows) for name, rows in videos.items()}


def visdrone(videos):
    return {f"{name}.txt": text((*row, 1, 0, 0) for row in rows) for name, rows in videos.items()}


def kitti(videos):
    def line(row):
        return row[0], row[1], "pedestrian", 0, 0, -10, *corners(row), -1, -1, -1, -1000, -1000, -1000, -10

    return {f"{name}.txt": text(map(line, rows), " ") for name, rows in videos.items()}


def bdd100k(videos):
    def label(row):
        box = dict(zip(("x1", "y1", "x2", "y2"), corners(row), strict=True))
        return {"id": f"{row[1]:08}", "category": "pedestrian", "box2d": box, "attributes": {"crowd": False}}

    def frame(name, rows, at):
        labels = list(map(label, in_frame(rows, at)))
        return {"name": f"{name}-{at:07}.jpg", "videoName": name, "frameIndex": at - 1, "labels": labels}

    return {
        f"{n}.json": json.dumps([frame(n, rows, at) for at in range(1, 13)]) for n, rows in videos.items()
    }


def table(track):
    def write(videos):
        rows = [
            (name, row[0], row[1], "pedestrian", *corners(row)) for name, own in videos.items() for row in own
        ]
        return {"tracks.csv": text([("video", "frame", track, "label", "x1", "y1", "x2", "y2"), *rows])}

    return write


def classless(videos):
    rows = [(name, *row[:2], *corners(row)) for name, own in videos.items() for row in own]
    return {"tracks.csv": text([("video", "frame", "track_id", "x1", "y1", "x2", "y2"), *rows])}


def mot_as(path):
    return lambda videos: {path.format(name[:-4]): lines for name, lines in mot(videos).items()}


def ultralytics(videos):
    def line(row):
        return (
            0,
            (row[2] + row[4] / 2) / SIZE,
            (row[3] + row[5] / 2) / SIZE,
            row[4] / SIZE,
            row[5] / SIZE,
            row[6],
            row[1],
        )

    return {
        f"labels/{name}_{frame}.txt": text(map(line, in_frame(rows, frame)), " ")
        for name, rows in videos.items()
        for frame in {row[0] for row in rows}
    }


def supervision(videos):
    header = "x_min y_min x_max y_max class_id confidence tracker_id class_name frame_index"
    return {
        f"{name if len(videos) > 1 else 'out'}.csv": text(
            [header.split(), *((*corners(r), 0, r[6], r[1], "pedestrian", r[0]) for r in rows)]
        )
        for name, rows in videos.items()
    }


def cvat(videos):
    (rows,) = videos.values()
    box = '<box frame="{}" xtl="{}" ytl="{}" xbr="{}" ybr="{}" outside="0" occluded="0"/>'
    tracks = (
        f'<track id="{id}" label="pedestrian">'
        + "".join(box.format(r[0], *corners(r)) for r in rows if r[1] == id)
        + "</track>"
        for id in {row[1] for row in rows}
    )
    size = f"<original_size><width>{SIZE}</width><height>{SIZE}</height></original_size>"
    meta = f"<meta><task><start_frame>0</start_frame><stop_frame>12</stop_frame>{size}</task></meta>"
    return {"annotations.xml": f"<annotations><version>1.1</version>{meta}{''.join(tracks)}</annotations>"}


def written(folder, write, videos, side, shift=0):
    rows = {name: [(row[0] + shift, *row[1:]) for row in own[side]] for name, own in videos.items()}
    for path, content in write(rows).items():
        (folder / str(side) / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / str(side) / path).write_text(content)
    return folder / str(side)


def scores(*sides, **options):
    (found,) = metrics.evaluate_tracks(*sides, **options).models.values()
    return found.summary


@pytest.mark.parametrize(
    ("truth", "tracker", "names"),
    [
        *(
            (each, each, NAMES)
            for each in (visdrone, kitti, bdd100k, table("track_id"), table("track"), table("id"))
        ),
        *((mot, each, NAMES) for each in (kitti, bdd100k, table("Track ID"), ultralytics)),
        *((mot, each, NAMES) for each in (supervision, classless, mot_as("{}/results.txt"))),
        *((each, mot, NAMES) for each in (bdd100k, table("track_id"), classless, mot_as("{}_gt.txt"))),
        *((first, second, NAMES[:1]) for first in (mot, cvat) for second in (mot, supervision, ultralytics)),
    ],
)
def test_every_form_gives_mot_s_scores(tmp_path, truth, tracker, names):
    videos = scene(names)
    expected = scores(*(written(tmp_path / "mot", mot, videos, side) for side in (0, 1)))
    sides = written(tmp_path, truth, videos, 0), written(tmp_path, tracker, videos, 1)
    options = {}
    if tracker is ultralytics:
        sizes = {f"{name}/{frame}": (SIZE, SIZE) for name in names for frame in range(1, 13)}
        options = {"class_names": ["pedestrian"], "image_sizes": sizes if truth is mot else None}
    assert scores(*sides, **options) == pytest.approx(expected, abs=0.02 if options else 1e-12)
    assert expected["fp"] and expected["fn"]


def test_library_objects_and_arrays_of_several_videos(tmp_path):
    videos = scene()

    def entries(side, make):
        return [make(name, in_frame(own[side], at)) for name, own in videos.items() for at in range(1, 13)]

    def arrays(name, rows):
        return {
            "video": name,
            "boxes": [*map(corners, rows)],
            "labels": [1] * len(rows),
            "track_ids": [r[1] for r in rows],
        }

    def detections(_, rows):
        ids, boxes = np.array([row[1] for row in rows], int), np.reshape([*map(corners, rows)], (-1, 4))
        return SimpleNamespace(xyxy=boxes, class_id=np.ones_like(ids), confidence=None, tracker_id=ids)

    expected = scores(*(written(tmp_path, mot, videos, side) for side in (0, 1)))
    for make in (arrays, detections):
        assert scores(entries(0, arrays), entries(1, make)) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("truth", "tracker", "shifts"),
    [(mot, mot, (0, -1)), (kitti, mot, (-1, 0)), (mot, table("track"), (0, -1))],
)
def test_frames_from_0_against_frames_from_1_get_a_repair(tmp_path, truth, tracker, shifts):
    """Here nobody moves, so that only the numbers can show it."""
    still = [(frame, track, 50 * track, 20, 40, 60, 1) for frame in range(1, 13) for track in (1, 2)]
    videos = dict.fromkeys(NAMES, (still, still))
    sides = [written(tmp_path, (truth, tracker)[side], videos, side, shifts[side]) for side in (0, 1)]
    with pytest.raises(metrics.InputError, match="one off") as asked:
        scores(*sides)
    assert scores(*sides, **asked.value.repairs[0].changes)["mota"] == 1


@pytest.mark.parametrize(
    ("truth", "shifts", "frames"),
    [
        (mot, (0, -1), range(3, 31)),
        (mot, (0, 1), range(1, 31)),
        (kitti, (-1, 0), range(1, 28)),
        (table("track"), (-1, 0), range(3, 31)),
    ],
)
def test_slow_walkers_show_an_offset_that_the_first_frame_does_not(tmp_path, truth, shifts, frames):
    walk = [(at, track, 100 * track + at / 4, 20, 40, 60, 1) for at in range(1, 31) for track in (1, 2)]
    videos = dict.fromkeys(NAMES, (walk, [row for row in walk if row[0] in frames]))
    sides = [written(tmp_path, (truth, mot)[side], videos, side, shifts[side]) for side in (0, 1)]
    with pytest.raises(metrics.InputError, match="one off") as asked:
        scores(*sides)
    assert scores(*sides, **asked.value.repairs[0].changes)["motp"] == pytest.approx(1)
    aligned = written(tmp_path / "aligned", mot, videos, 1, shifts[0])
    assert scores(sides[0], aligned)["tp"] == 4 * len(frames)


def test_a_video_under_another_name_is_a_question_and_a_missing_one_is_named_in_the_mark(tmp_path):
    videos = scene(("walk", "run", "jog"))
    truth = written(tmp_path, mot, videos, 0)
    written(tmp_path / "class/ann", mot, {"walk": videos["walk"], "run": videos["run"]}, 1)
    written(tmp_path / "class/bo", mot, dict(zip(("walk", "run", "trot"), videos.values(), strict=True)), 1)
    (tmp_path / "class/ann/1/notes.txt").write_text("I used SORT with max_age 30 and 3 hits")
    ann, bo = metrics.mark(truth, tmp_path / "class", metric="hota").rows()
    assert ann["status"] == "scored"
    assert ann["message"].endswith("count as misses: jog.")
    assert bo["rank"] is None
    assert "no video trot, and it has nothing for the truth's jog" in bo["message"]


@pytest.mark.parametrize("drops", ["t ab", "ab t", "t a b", "t ab ab", "a b a b t"])
@pytest.mark.parametrize("form", [mot, supervision])
def test_a_tracker_s_loose_files_are_one_model_on_the_page(tmp_path, drops, form):
    videos = scene()
    sides = written(tmp_path, mot, videos, 0), written(tmp_path, form, videos, 1)
    truth, found = ([Upload(each.name, each.read_bytes()) for each in sorted(s.iterdir())] for s in sides)
    draft = Draft(task_named("detection"))
    for drop in drops.split():
        own = truth if drop == "t" else [found["ab".index(each)] for each in drop]
        draft = draft.take(own, "truth" if drop == "t" else "model")
    assert not draft.scored.waiting
    counts = [len(each.predictions) for each in draft.scored.result.models.values()]
    assert counts == [sum(len(own[1]) for own in videos.values())] * drops.count("a")


def test_a_track_twice_in_a_frame_is_an_error_with_its_place_and_detection_goes_on(tmp_path):
    truth, found = scene(["walk"])["walk"]
    videos = {"walk": (truth, [*found[:5], (found[4][0], found[4][1], 1, 1, 9, 9, 0.5), *found[5:]])}
    sides = [written(tmp_path, mot, videos, side) for side in (0, 1)]
    with pytest.raises(
        metrics.InputError, match=rf"walk\.txt, line 6: Track {found[4][1]} is in frame 2 twice"
    ):
        scores(*sides)
    assert metrics.evaluate(*sides).at().counts.tp


def test_an_unmatched_box_in_an_ignored_region_is_left_out():
    truth = [
        {"boxes": [[0, 0, 9, 9], [0, 0, 99, 99]], "labels": [1, 1], "iscrowd": [0, 1], "track_ids": [1, 2]}
    ] * 2
    found = [
        {
            "boxes": [[0, 0, 9, 9], [50, 50, 60, 60], [200, 0, 209, 9]],
            "labels": [1] * 3,
            "track_ids": [1, 2, 3],
        }
    ] * 2
    assert [scores(truth, found)[key] for key in ("tp", "fp", "fn")] == [2, 2, 0]


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_frames_come_from_a_video_file_in_any_order_and_are_saved(tmp_path, suffix):
    with av.open(str(path := tmp_path / f"walk{suffix}"), "w") as file:
        stream = file.add_stream("mpeg4", 25, {"g": "4", "bf": "2"}, width=64, height=48)
        for frame in range(1, 41):
            picture = Image.new("RGB", (64, 48))
            picture.paste("white", (0, 0, frame, 48))
            file.mux(stream.encode(av.VideoFrame.from_image(picture)))
        file.mux(stream.encode())
    videos = dict.fromkeys(NAMES, video(np.random.default_rng(0), 40, 2, distractors=False))
    truth, found = (written(tmp_path, mot, videos, side) for side in (0, 1))
    metrics.save_project(tmp_path / "a.boxscore", truth, {"mine": found}, images=path, photos=True)
    for work in (
        load("detection", truth, [found], Options(images=path)),
        load("detection", tmp_path / "a.boxscore", [], Options()),
    ):
        project = work.joined("detection")
        for frame in (40, 1, 30, 21, 2, 3):
            picture = np.array(Image.open(io.BytesIO(project.photo(f"walk/{frame}"))))
            assert (picture[24, :, 0] > 128).sum() == frame
        assert project.photo("run/1") is None


def test_a_file_that_is_no_video_shows_no_frame(tmp_path):
    (tmp_path / "walk.mp4").write_text("not a video")
    truth, found = (written(tmp_path, mot, scene(), side) for side in (0, 1))
    project = load("detection", truth, [found], Options(images=tmp_path / "walk.mp4")).joined("detection")
    assert project.photo("walk/1") is None


BOX = "frame,id,bb_left,bb_top,bb_width,bb_height"


@pytest.mark.parametrize(
    ("fields", "header"),
    [(6, ""), (7, ""), (8, ""), (6, f"{BOX}\n"), (7, f"{BOX},conf\n"), (10, f"{BOX},conf,x,y,z\n")],
)
def test_short_or_headed_mot_lines_score_as_whole_ones(tmp_path, fields, header):
    sample = FOLDER / "tracks"
    for path in (sample / "finder").iterdir():
        lines = [",".join(line.split(",")[:fields]) for line in path.read_text().splitlines()]
        (tmp_path / path.name).with_suffix(".csv" if fields == 10 else ".txt").write_text(
            header + "\n".join(lines)
        )
    result = metrics.evaluate_tracks(sample / "truth", {"whole": sample / "finder", "own": tmp_path})
    assert all(result["own"][key] == result["whole"][key] for key in ("hota", "mota", "idf1"))


def test_seven_numbers_that_do_not_move_as_tracks_are_not_taken_for_them(tmp_path):
    places = np.random.default_rng(0).integers(0, 500, (60, 2))
    lines = [f"{at // 3 + 1},{at % 3},{x},{y},40,40,0.9" for at, (x, y) in enumerate(places)]
    (path := tmp_path / "results.txt").write_text("\n".join(lines))
    with pytest.raises(metrics.InputError, match="no format"):
        metrics.read_detections(path)


def scans(tmp_path):
    """Rows of image, class, box and score. Each photo has one object of each class, in the same place."""
    rows = [[at, kind, 100 * kind + at % 7, 90, 80, 120, 0.5] for at in range(1, 21) for kind in (1, 2)]
    truth = {
        "images": [{"id": at, "file_name": f"{at}.jpg"} for at in range(1, 21)],
        "categories": [{"id": 1, "name": "left"}, {"id": 2, "name": "right"}],
        "annotations": [{"image_id": row[0], "category_id": row[1], "bbox": row[2:6]} for row in rows],
    }
    (path := tmp_path / "found.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return truth, path


def test_a_table_without_a_header_is_not_taken_for_tracks_unasked(tmp_path):
    truth, path = scans(tmp_path)
    with pytest.raises(NeedsChoice, match="first two columns") as asked:
        metrics.evaluate(truth, path)
    assert [each.changes for each in asked.value.repairs] == [{"format": "mot"}, {"format": "table"}]
    assert metrics.read_detections(path, format="mot")
    with pytest.raises(NeedsChoice, match="do not say which"):
        metrics.evaluate(truth, path, format="table")
    roles = ("image_id", "class_id", "x1", "y1", "w", "h", "score")
    columns = {role: f"column {at}" for at, role in enumerate(roles, 1)}
    assert metrics.evaluate(truth, path, columns=columns).at().map == 1


@pytest.mark.parametrize(
    "line", ["{frame},{track},{kind},{x},50,40,40", "{frame},{track},{x},50,40,40,{kind}"]
)
def test_a_class_among_seven_numbers_is_not_taken_for_an_edge_or_a_score(tmp_path, line):
    lines = [
        line.format(frame=frame, track=track, kind=track % 2, x=100 * track + frame)
        for frame in range(1, 21)
        for track in (1, 2, 3)
    ]
    (path := tmp_path / "results.txt").write_text("\n".join(lines))
    with pytest.raises(metrics.InputError, match="no format"):
        metrics.read_detections(path)


def test_a_header_in_another_order_is_not_read_by_position(tmp_path):
    header = f"{BOX},class,conf,visibility"
    (path := tmp_path / "results.csv").write_text(f"{header}\n1,1,10,10,40,40,1,0.9,1\n")
    with pytest.raises(NeedsChoice, match="do not say which"):
        metrics.read_detections(path)


def test_boxes_in_fixed_places_between_spaces_are_not_taken_for_tracks(tmp_path):
    lines = [
        f"{image} {kind} {50 * kind + image % 3} 20 40 40 0.9" for image in range(1, 20) for kind in (0, 1)
    ]
    (path := tmp_path / "results.txt").write_text("\n".join(lines))
    with pytest.raises(metrics.InputError, match="no format"):
        metrics.read_detections(path)


@pytest.mark.parametrize("separator", [";", "\t"])
def test_short_mot_lines_that_a_spreadsheet_saved(tmp_path, separator):
    truth, whole = FOLDER / "tracks" / "truth" / "square1", FOLDER / "tracks" / "finder" / "square1.txt"
    lines = [separator.join(line.split(",")[:7]) for line in whole.read_text().splitlines()]
    (own := tmp_path / whole.name).write_text("\n".join(lines))
    result = metrics.evaluate_tracks(truth, {"whole": whole, "own": own})
    assert result["own"]["hota"] == result["whole"]["hota"] > 0.5
