"""`python -m sample_data` makes every synthetic sample again, from its seed."""

from pathlib import Path

from sample_data import (
    make_clips,
    make_masks,
    make_screening,
    make_search,
    make_shapes,
    make_street,
    make_tags,
    make_tracks,
)

HERE = Path(__file__).parent

make_street.write(HERE / "street")
make_clips.write(HERE / "clips")
make_tracks.write(HERE / "tracks")
make_shapes.write(HERE)
make_masks.write(HERE)
make_screening.write(HERE / "classification")
make_tags.write(HERE / "multilabel")
make_search.write(HERE / "retrieval")
