"""COCO's 80 classes, which most pretrained detectors give as bare ids."""

from __future__ import annotations

from collections.abc import Iterable

from metrics.core.spelling import loose_form

COCO_IDS = [each for each in range(1, 91) if each not in (12, 26, 29, 30, 45, 66, 68, 69, 71, 83)]
"""The ids that they have in its annotation files."""
_NAMES = """
person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant stop_sign
parking_meter bench bird cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella
handbag tie suitcase frisbee skis snowboard sports_ball kite baseball_bat baseball_glove skateboard
surfboard tennis_racket bottle wine_glass cup fork knife spoon bowl banana apple sandwich orange
broccoli carrot hot_dog pizza donut cake chair couch potted_plant bed dining_table toilet tv laptop
mouse remote keyboard cell_phone microwave oven toaster sink refrigerator book clock vase scissors
teddy_bear hair_drier toothbrush
"""
_AS_IN_VOC = {"motorbike": "motorcycle", "aeroplane": "airplane", "sofa": "couch", "tvmonitor": "tv"}
"""Darknet's list of the 80 has these too."""
_PLACES = {name.replace("_", ""): at for at, name in enumerate(_NAMES.split())}


def by_coco_place(titles: Iterable[str]) -> dict[int, str]:
    """Those of the titles that name a class of COCO, by its place among the 80."""
    keys = {title: loose_form(title).replace(" ", "").replace("-", "") for title in titles}
    places = {title: _PLACES.get(_AS_IN_VOC.get(key, key)) for title, key in keys.items()}
    return {place: title for title, place in places.items() if place is not None}
