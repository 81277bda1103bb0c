"""Seeded videos with empty frames, ties and distractors, and TrackEval's scores of them."""

import contextlib
import io

import numpy as np

KEYS = {
    "HOTA": {"hota": "HOTA", "deta": "DetA", "assa": "AssA", "loca": "LocA"},
    "CLEAR": {
        **{"mota": "MOTA", "motp": "MOTP", "tp": "CLR_TP", "fp": "CLR_FP", "fn": "CLR_FN"},
        **{"id_switches": "IDSW", "fragments": "Frag"},
        **{"mostly_tracked": "MT", "partly_tracked": "PT", "mostly_lost": "ML"},
    },
    "Identity": {"idf1": "IDF1"},
}


def video(random, frames=30, people=6, *, distractors=True):
    """Rows of frame, track, left, top, width, height, and a class or a score. A coarse grid makes ties."""
    truth, found, ids = [], [], iter(range(1, 10_000))
    empty, unseen = (random.choice(frames - 2, 3, replace=False) + 2 for _ in range(2))
    for track in range(1, people + 1):
        kind = 7 if distractors and track == people else 1
        place, speed, own = random.integers(2, 9, 2) * 10, random.integers(0, 2, 2) * 5, next(ids)
        for frame in range(1, frames + 1):
            box = (*(place + speed * frame).tolist(), 40, 60)
            if frame not in empty and (track == 1 or random.random() < 0.9):
                truth.append((frame, track, *box, kind))
            own = next(ids) if random.random() < 0.08 else own
            if frame not in unseen and random.random() < 0.85:
                seen = (box + random.choice([0, 0, 0, 5, -5, 10], 4)).tolist()
                found.append((frame, own, *seen, round(random.uniform(0.05, 1), 2)))
                if random.random() < 0.08:
                    found.append((frame, next(ids), *seen, 0.5))
    return sorted(truth), sorted(found, key=lambda row: row[0])


def write_mot(folder, videos):
    """`videos` has both sides' rows by name."""
    for name, (truth, found) in videos.items():
        sides = {
            f"truth/{name}/gt/gt.txt": [(*row[:6], int(row[6] == 1), row[6], 1) for row in truth],
            f"trackers/mine/data/{name}.txt": [(*row, -1, -1, -1) for row in found],
        }
        for path, rows in sides.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return folder / "truth", folder / "trackers" / "mine" / "data"


def by_trackeval(folder, lengths, iou=0.5):
    """Our keys for each video, and for `all`."""
    import trackeval

    quiet = {"PRINT_CONFIG": False}
    places = {"GT_FOLDER": str(folder / "truth"), "TRACKERS_FOLDER": str(folder / "trackers")}
    with contextlib.redirect_stdout(io.StringIO()):
        data = trackeval.datasets.MotChallenge2DBox(
            quiet | places | {"SEQ_INFO": dict(lengths), "SKIP_SPLIT_FOL": True}
        )
        read = {
            name: data.get_preprocessed_seq_data(data.get_raw_seq_data("mine", name), "pedestrian")
            for name in lengths
        }
        scores = {name: {} for name in (*lengths, "all")}
        for family, keys in KEYS.items():
            metric = getattr(trackeval.metrics, family)(quiet | {"THRESHOLD": iou})
            results = {name: metric.eval_sequence(each) for name, each in read.items()}
            for name, result in (*results.items(), ("all", metric.combine_sequences(results))):
                scores[name] |= {ours: float(np.mean(result[theirs])) for ours, theirs in keys.items()}
    return scores
