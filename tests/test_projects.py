"""Saved projects, and what the commands write."""

import hashlib
import io
import json
import random
import re
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import metrics
from dashboard.state.startup import STREET, sample_cache
from metrics.options import Options
from metrics.project import Upload
from metrics.project.loader import load, load_project
from metrics.project.saved.file import project_bytes
from metrics.project.task import task_named
from metrics.project.work import Work
from metrics.readers.detection.formats import BY_KEY
from tests.commands import run
from tests.laws.scenes import numbers_of, write
from tests.projects import empty, link_to, opened, reopened
from tests.readers.scene import DETECTIONS, MODELS, SIZES, TRUTHS, as_csv, upload, uploads, zipped
from tests.test_pages import run_page

VERSION_1 = Path(__file__).parent / "released" / "version-1.boxscore"
VERSION_2 = VERSION_1.with_name("version-2.boxscore")
TRUTH, EAGER, BUDGET = (STREET / name for name in ("ground_truth.json", "eager.json", "budget.csv"))


def small_work():
    """What `VERSION_1` holds. `VERSION_2` has a decision too."""
    truth = json.loads(json.dumps(TRUTHS["coco"]["coco.json"]))
    truth["images"][0]["weather"] = "rain"
    truth["annotations"][0] |= {
        "id": 7,
        "segmentation": [[10, 20, 110, 20, 60, 90]],
        "keypoints": [20, 30, 2],
    }
    draft = empty("detection").take([upload("truth.json", truth)], "truth")
    for files in (MODELS["table"], MODELS["text"], {"notes.xml": "<notes/>"}):
        draft = draft.take(uploads(files), "model")
    draft = draft.renamed(draft.entries[2], "", "lines").changed([], {"class_map": {"fire door": "door"}})
    tables = empty("classification").take(
        [upload("marker.csv", "label,score,site\n0,.1,a\n1,.9,a\n0,.6,b\n1,.4,b")], "model"
    )
    runs = (
        empty("retrieval")
        .take([upload("q.txt", "q1 0 a 1")], "truth")
        .take([upload("mine.txt", "q1 Q0 b 1 4 x\nq1 Q0 a 2 3 x")], "model")
    )
    return Work(
        {"detection": draft, "classification": tables, "retrieval": runs}, {"detection": {"iou": "0.6"}}
    )


def result_of(*arguments):
    code, out, err = run(*arguments, "--json")
    assert code == 0, err
    return json.loads(out)


def test_a_file_of_version_1_opens_whole():
    models = result_of("evaluate", VERSION_1)["models"]
    assert [(each["name"], round(each["map"], 4), each["tp"]) for each in models] == [
        ("boxes", 0.7800, 3),
        ("lines", 0.7800, 3),
    ]
    assert [each["name"] for each in models[0]["classes"]] == ["cat", "door", "dog"]
    assert result_of("classify", VERSION_1)["models"][0]["roc_auc"] == 0.75
    assert result_of("rank", VERSION_1)["models"][0]["mrr"] == 0.5
    work = opened(VERSION_1)
    dataset = work.drafts["detection"].scored.result.models["boxes"]
    assert (
        dataset.objects.shapes.mask(0) == [[10, 20, 110, 20, 60, 90]] and dataset.objects.fields["id"][0] == 7
    )
    assert dataset.image_fields["weather"].tolist() == ["rain", None, None]
    assert [entry.name for entry in work.drafts["detection"].scored.waiting] == ["notes.xml"]
    assert work.views["detection"] == {"iou": "0.6"}
    assert metrics.evaluate_classifiers(VERSION_1)["marker"].roc_auc == 0.75
    assert metrics.evaluate_runs(VERSION_1)["mine"].summary(1)["mrr"] == 0.5


@pytest.mark.parametrize(
    ("truth", "model"), [*((each, "table") for each in TRUTHS), *(("coco", each) for each in MODELS)]
)
def test_every_format_scores_the_same_once_saved(truth, model, tmp_path):
    sides = uploads(TRUTHS[truth]), {"model": uploads(MODELS[model])}
    options = {
        "image_sizes": SIZES,
        **({"class_order": "listed"} if model in ("yolo", "ultralytics") else {}),
    }
    metrics.save_project(tmp_path / "a.boxscore", *sides, **options)
    before, after = (
        metrics.compare(*sides, **options).models["model"],
        metrics.evaluate(tmp_path / "a.boxscore"),
    )
    assert repr(after.at().to_dict()) == repr(before.at().to_dict())
    assert set(map(str, after.notices)) == set(map(str, before.notices))


def test_save_makes_a_project_adds_to_it_and_keeps_its_photos(tmp_path):
    saved = tmp_path / "street.boxscore"
    assert (
        run("save", TRUTH, EAGER, "--output", saved, "--images", STREET / "images", "--class-map", "van=car")[
            0
        ]
        == 0
    )
    assert run("save", saved, BUDGET, "--output", saved)[0] == 0
    assert (
        result_of("evaluate", saved)["models"]
        == result_of("evaluate", TRUTH, EAGER, BUDGET, "--class-map", "van=car")["models"]
    )
    assert (
        load_project(saved, []).photo("street_009.jpg") == (STREET / "images" / "street_009.jpg").read_bytes()
    )
    assert str(STREET).encode() not in zipfile.ZipFile(saved).read("boxscore.json")
    assert [path.name for path in tmp_path.iterdir()] == [saved.name]


def test_sizes_that_came_from_photos_are_saved_without_them(tmp_path):
    case = Path(__file__).parent / "readers" / "cases" / "ul-avif"
    metrics.save_project(tmp_path / "a.boxscore", case / "truth", {"model": case / "p.csv"})
    assert metrics.evaluate(tmp_path / "a.boxscore").coco["AP"] == pytest.approx(1)


def rewritten(change):
    packed = io.BytesIO()
    with zipfile.ZipFile(VERSION_1) as old, zipfile.ZipFile(packed, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return Upload("a.boxscore", packed.getvalue())


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (b'"version":1', b'"version":3', "newer Boxscore"),
        (b'"tasks"', b'"tusks"', "damaged project"),
        (b'"table-1.parquet"', b'"table-0.parquet"', "damaged project"),
        (b'"options":{}', b'"options":{"class_names":"names.txt"}', "damaged project"),
        (b"{file}", b"{file.__class__}", "damaged project"),
    ],
)
def test_a_newer_or_damaged_file_is_refused(old, new, words):
    with pytest.raises(metrics.InputError, match=words):
        metrics.compare(rewritten(lambda _, data: data.replace(old, new)))


def test_any_damage_gives_the_input_error_or_a_result():
    chance, refused = random.Random(0), 0

    def damage(name, data):
        at = chance.randrange(len(data))
        return (
            data[:at] + bytes([chance.choice(b'0159"x[\xff')]) + data[at + 1 :]
            if chance.random() < 0.2
            else data
        )

    for source in (
        Upload("a.boxscore", VERSION_1.read_bytes()[:3000]),
        *(rewritten(damage) for _ in range(60)),
    ):
        try:
            metrics.compare(source).leaderboard()
        except metrics.InputError:
            refused += 1
    assert refused > 10


def test_a_project_survives_being_saved_again():
    again = reopened(opened(VERSION_1))
    assert {task: len(draft.entries) for task, draft in again.drafts.items()} == {
        "detection": 4,
        "classification": 1,
        "retrieval": 2,
    }


@pytest.mark.parametrize("command", ["report", "save"])
def test_no_command_writes_over_its_input(command, tmp_path):
    copy = Path(shutil.copy(EAGER, tmp_path))
    code, _, err = run(command, TRUTH, copy, "--output", tmp_path / "." / copy.name)
    assert code == 2 and "one of the inputs" in err and copy.read_bytes() == EAGER.read_bytes()


def test_the_digest_is_of_the_bytes_that_were_scored(tmp_path):
    copy = Path(shutil.copy(EAGER, tmp_path))
    project = load_project(TRUTH, [copy])
    copy.write_text("[]")
    assert project.digests == load_project(TRUTH, [EAGER]).digests
    assert [name for name, _ in project.digests] == ["ground_truth.json", "eager.json"]


def test_a_full_disk_and_a_crash_exit_2(monkeypatch, tmp_path):
    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    code, _, err = run("save", TRUTH, EAGER, "--output", tmp_path / "a.boxscore")
    assert code == 2 and "No space left" in err and "Traceback" not in err and not list(tmp_path.iterdir())
    monkeypatch.setattr("dashboard.cli.scoring.load", lambda *_: 1 / 0)
    assert run("evaluate", TRUTH, EAGER)[0] == 2


def test_a_file_name_need_not_be_utf_8(tmp_path):
    try:
        copy = shutil.copy(EAGER, tmp_path / b"caf\xe9.json".decode(errors="surrogateescape"))
    except (OSError, UnicodeError):
        pytest.skip("This file system has only Unicode names")
    assert result_of("evaluate", TRUTH, copy)["models"][0]["name"] == "café"


def saved_at(path, sample, models, **view):
    folder = STREET.parent / sample
    work = load("detection", folder / "ground_truth.json", [folder / f"{name}.json" for name in models])
    work = Work(work.drafts, {"detection": view})
    path.write_bytes(project_bytes(work, photos=False))
    return path


def test_the_saved_geometry_and_sigmas_hold_unless_others_are_given(tmp_path):
    view = {"geometry": "keypoints", "sigmas": ",".join(["0.2"] * 17)}
    project = saved_at(tmp_path / "a.boxscore", "keypoints", ["sharp", "mirrored"], **view)
    (tmp_path / "class").mkdir()
    (tmp_path / "class" / "a.json").write_bytes((STREET.parent / "keypoints" / "sharp.json").read_bytes())
    for command in (
        ["evaluate"],
        ["compare"],
        ["report", "--output", tmp_path / "a.html"],
        ["mark", tmp_path / "class"],
    ):
        settings = result_of(command[0], project, *command[1:])["settings"]
        assert (settings["geometry"], settings["sigmas"]) == ("keypoints", [0.2] * 17)
    assert metrics.compare(project).models["sharp"].protocol.sigmas == (0.2,) * 17
    assert metrics.compare(project, sigmas=[0.1] * 17).models["sharp"].protocol.sigmas == (0.1,) * 17
    assert result_of("evaluate", project, "--geometry", "box")["settings"]["geometry"] == "box"
    stale = saved_at(tmp_path / "b.boxscore", "street", ["eager"], geometry="mask", sigmas="x")
    assert metrics.evaluate(stale).geometry == "box"


def test_other_saved_settings_are_named_and_not_used(tmp_path):
    view = {"protocol": "voc", "iou": "0.5", "confidence": "0.4", "where": ["camera=rear"]}
    project = saved_at(tmp_path / "a.boxscore", "street", ["eager", "careful"], **view)
    result, flags = result_of("evaluate", project), "--protocol voc --confidence 0.4 --where camera=rear"
    assert result["settings"]["protocol"] == "coco"
    assert [(each["code"], flags in each["message"]) for each in result["notices"]] == [
        ("saved_view_differs", True)
    ]
    assert result_of("evaluate", project, *flags.split())["notices"] == []


def test_a_gate_on_a_project_equals_that_on_its_files(tmp_path):
    masks = STREET.parent / "masks"
    files = [masks / f"{name}.json" for name in ("ground_truth", "fine", "coarse")]
    code, out, _ = run("gate", *files, "--geometry", "mask", "--by-class", "--json")
    both = saved_at(tmp_path / "both.boxscore", "masks", ["fine", "coarse"], geometry="mask")
    one = saved_at(tmp_path / "one.boxscore", "masks", ["fine"], geometry="mask")
    assert code == 1
    for given in ([both], [one, files[2]], [both, files[1], "--baseline", "fine", "--candidate", "coarse"]):
        code, again, _ = run("gate", *given, "--by-class", "--json")
        assert (code, json.loads(again)["checks"]) == (1, json.loads(out)["checks"])
    assert run("gate", both, "--baseline", "coarse")[0] == 0
    assert (
        run("gate", both, files[1])[0] == run("gate", one)[0] == run("gate", both, "--tolerance", 1)[0] == 2
    )


def test_two_results_do_not_share_a_file(tmp_path):
    code, _, err = run(
        "audit", TRUTH, EAGER, "--output", tmp_path / "a.csv", "--decisions", tmp_path / "a.csv"
    )
    assert code == 2 and "a.csv: Two results" in err and not list(tmp_path.iterdir())


@pytest.mark.parametrize("as_given", [str, Path])
def test_a_model_without_a_name_is_asked_for_one(tmp_path, as_given):
    truth = [{"boxes": [[0, 0, 10, 10]], "labels": [1]}]
    with pytest.raises(TypeError, match="by name"):
        metrics.save_project(tmp_path / "a.boxscore", truth, as_given("found.json"))


def test_a_further_class_map_keeps_the_merges_that_were_saved(tmp_path):
    saved = tmp_path / "a.boxscore"
    assert run("save", TRUTH, EAGER, "--output", saved, "--class-map", "van=car")[0] == 0
    assert run("save", saved, BUDGET, "--output", saved, "--class-map", "bus=truck")[0] == 0
    both = result_of("evaluate", TRUTH, EAGER, BUDGET, "--class-map", "van=car", "--class-map", "bus=truck")
    assert result_of("evaluate", saved)["models"] == both["models"]
    chained = metrics.compare(saved, class_map={"car": "vehicle"}).models["eager"]
    assert {"van", "car", "bus"}.isdisjoint(chained.classes) and "vehicle" in chained.classes
    assert "van" in metrics.compare(saved, class_map={"van": "van"}).models["eager"].classes


def test_runs_that_are_saved_in_turn_are_named_after_their_folders(tmp_path):
    saved = tmp_path / "a.boxscore"
    runs = [tmp_path / "runs" / "detect" / f"val{at}" / "predictions.json" for at in (3, 4, 5, 6)]
    for path in runs:
        path.parent.mkdir(parents=True)
        shutil.copy(EAGER, path)
    work = load("detection", TRUTH, runs[:1])
    saved.write_bytes(project_bytes(Work(work.drafts, {"detection": {"model": "predictions"}})))
    for path, flags in zip(runs[1:], ([], [], ["--name", "best"]), strict=True):
        assert run("save", saved, path, "--output", saved, *flags)[0] == 0
    assert list(metrics.compare(saved).models) == ["val3", "val4", "val5", "best"]
    assert opened(saved).views["detection"] == {"model": "val3"}
    assert run("evaluate", TRUTH, EAGER, "--name", "a", "--name", "b")[0] == 2


def test_a_project_that_is_updated_keeps_its_mode(tmp_path):
    saved = tmp_path / "a.boxscore"
    run("save", TRUTH, EAGER, "--output", saved)
    for mode in (0o600, 0o664):
        saved.chmod(mode)
        assert run("save", saved, BUDGET, "--output", saved)[0] == 0 and saved.stat().st_mode & 0o777 == mode


def test_a_waiting_input_stays_when_a_model_of_its_name_is_added(tmp_path):
    work = small_work()
    stranger = upload("late.csv", "image,label,x1,y1,x2,y2\nz,cat,0,0,9,9")
    saved = Upload(
        "a.boxscore",
        project_bytes(work.with_draft("detection", work.drafts["detection"].take([stranger], "model"))),
    )
    draft = reopened(load("detection", saved, [upload("late.csv", MODELS["table"]["boxes.csv"])])).drafts[
        "detection"
    ]
    assert list(draft.scored.result.models) == ["boxes", "lines", "late"]
    assert [each.name for each in draft.scored.waiting] == ["notes.xml", "late.csv"]


def members_of(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_project_holds_the_files_that_were_read_and_no_others(tmp_path):
    files = TRUTHS["yolo"] | {"secrets.json": {"token": "hunter2"}, "notes.txt": "ask about the invoice"}
    metrics.save_project(
        tmp_path / "a.boxscore", write(tmp_path / "set", files), {"m": uploads(MODELS["yolo"])}
    )
    held = set(members_of((tmp_path / "a.boxscore").read_bytes()).values())
    assert {each.name for each in uploads(files) if each.data in held} == set(TRUTHS["yolo"])


def test_a_file_that_changed_after_it_was_read_is_not_saved_as_the_original(tmp_path):
    copy = Path(shutil.copy(EAGER, tmp_path))
    work = load("detection", TRUTH, [copy])
    copy.write_text("[]")
    again = reopened(work)
    assert [bool(each.files) for each in again.drafts["detection"].entries] == [True, False]
    assert len(again.joined("detection").models["eager"].predictions) == len(
        work.joined("detection").models["eager"].predictions
    )


def test_a_file_of_version_2_opens_whole():
    for command in ("evaluate", "classify", "rank"):
        assert result_of(command, VERSION_2)["models"] == result_of(command, VERSION_1)["models"]
    work = opened(VERSION_2)
    draft = work.drafts["detection"]
    assert [entry.name for entry in draft.scored.waiting] == ["notes.xml"] and work.views["detection"] == {
        "iou": "0.6"
    }
    assert draft.scored.result.models["boxes"].objects.shapes.mask(0) == [[10, 20, 110, 20, 60, 90]]
    assert draft.entries[1].opened().files[0].read().decode() == MODELS["table"]["boxes.csv"]
    assert [(each.verdict, each.image) for each in work.decisions] == [("accepted", "c.jpg")]
    assert list(draft.read_again(draft.entries[2]).scored.result.models) == ["boxes", "lines"]


@pytest.mark.parametrize("path", [VERSION_1, VERSION_2])
def test_a_project_outlasts_the_key_of_its_format(path, monkeypatch):
    task = task_named("detection")
    kept = [each for each in task.formats if each.key != "text"]
    monkeypatch.setattr("metrics.tasks.detection.TASK", replace(task, formats=kept))
    monkeypatch.delitem(BY_KEY, "text")
    assert [each["tp"] for each in result_of("evaluate", path, "--class-map", "dog=hound")["models"]] == [
        3,
        3,
    ]
    page = run_page(sample_cache(), "data", {"project": link_to(opened(path))})
    assert any(each.value.strip().endswith("text") for each in page.markdown)


def test_the_released_projects_keep_their_numbers_through_the_migration(shared_data):
    paths = sorted((shared_data.parent / "released" / "saved").glob("*.boxscore"))
    assert paths
    for path in paths:
        again = Upload("b.boxscore", project_bytes(opened(path), photos=True))
        before, after = (metrics.compare(each).leaderboard() for each in (path, again))
        assert before.equals(after) and opened(again).decisions == opened(path).decisions


def malformed_tables():
    """Each column of each table of `VERSION_1`, in each wrong shape."""
    members = members_of(VERSION_1.read_bytes())
    for name in (each for each in members if each.endswith(".parquet")):
        table = pq.read_table(io.BytesIO(members[name]))
        for at, heading in enumerate(table.column_names):
            rows = table.num_rows
            for values in (["x"] * rows, [None] * rows, [-7] * rows, [0.5] * rows, [[1, 2]] * rows, None):
                changed = (
                    table.remove_column(at)
                    if values is None
                    else table.set_column(at, heading, pa.array(values))
                )
                pq.write_table(changed, packed := io.BytesIO())
                yield members | {name: packed.getvalue()}


def malformed_blobs():
    """Each column of `VERSION_2` under a wrong type, shape or content, with digests that fit."""
    members, chance = members_of(VERSION_2.read_bytes()), random.Random(0)
    column = re.compile(rb'\{"dtype":"[^"]+",("shape":\[[\d,]*\],)?"sha256":"\w+"\}')
    columns = sorted({found[0] for data in members.values() for found in column.finditer(data)})
    for old in columns:
        for new in (b"null", *chance.sample(columns, 4)):
            yield with_replaced(members, old, new)


def with_replaced(members, old, new):
    changed = {name: data.replace(old, new) for name, data in members.items()}
    for name, data in changed.items():
        if name.startswith("blobs/") and (digest := hashlib.sha256(data).hexdigest()) != name[6:]:
            renamed = {f"blobs/{digest}" if each == name else each: value for each, value in changed.items()}
            return with_replaced(renamed, name[6:].encode(), digest.encode())
    return changed


@pytest.mark.parametrize("projects", [malformed_tables, malformed_blobs])
def test_a_malformed_table_gets_a_refusal_or_a_result(projects):
    refused = 0
    for members in projects():
        try:
            work = opened(zipped(members, "a.boxscore"))
            for task, draft in work.drafts.items():
                if joined := draft.scored.result:
                    numbers_of(task, draft.task.evaluate(joined, Options(), {}))
        except metrics.InputError as error:
            refused += "a.boxscore: It is a damaged project" in str(error)
    assert refused > 50


def test_a_model_that_was_removed_is_not_in_the_saved_file():
    rows = [("kept", *DETECTIONS[0]), ("unreleased", *DETECTIONS[1][:6], 0.123456)]
    both = upload("both.csv", as_csv(["model", "image", "label", "x1", "y1", "x2", "y2", "score"], rows))
    draft = empty("detection").take(uploads(TRUTHS["coco"]), "truth").take([both], "model")
    saved = project_bytes(Work({"detection": draft.removed(draft.entries[1], "unreleased")}))
    assert b"0.123456" not in b"".join(members_of(saved).values())
    assert list(metrics.compare(Upload("a.boxscore", saved)).models) == ["kept"]
