"""Which column of a table of boxes holds what."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from metrics.detection.tracking.tracks import is_track_field
from metrics.messages import InputError, Message, NeedsChoice, Notice, Settings, examples
from metrics.options import Options
from metrics.readers.tables.roles import MODEL, Role, Side, chosen_column, columns_differ
from metrics.readers.tables.sheet_choice import TableWish

if TYPE_CHECKING:
    from metrics.readers.tables.table import Table

QUAD = ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4")
_SYNONYMS = {
    "image": "image filename imagename imagepath imagefile filepath file img imgname imgpath path photo "
    "picture frame frameid frameindex frameidx framenumber frameno "
    "图片 图像 文件名 图片名 图片名称 图像名 图像名称 图片路径 图像路径 文件 照片",
    "image_id": "imageid imgid 图片id 图像id 图片编号 图像编号",
    "folder": "video videoid videoname sequence sequenceid folder directory taskid itemindex 视频 文件夹",
    "split": "split subset",
    "label": "label labelname classname categoryname class category cls name object objectclass predclass "
    "predictedclass predlabel predictedlabel labels classes type 类别名称 类别名 类别 标签 类名 分类 名称 类 "
    "predicted prediction pred tagname",
    "class_id": "classid categoryid labelid clsid catid classindex 类别id 类别编号",
    "x1": "x1 xmin minx left xtl xleft x0 bboxx1 bboxxmin bboxleft 左 左上x 左上角x x最小值 最小x",
    "y1": "y1 ymin miny top ytl ytop y0 bboxy1 bboxymin bboxtop 上 左上y 左上角y y最小值 最小y",
    "x2": "x2 xmax maxx right xbr xright bboxx2 bboxxmax bboxright 右 右下x 右下角x x最大值 最大x",
    "y2": "y2 ymax maxy bottom ybr ybottom bboxy2 bboxymax bboxbottom 下 右下y 右下角y y最大值 最大y",
    "x": "x bboxx boxx x坐标 横坐标",
    "y": "y bboxy boxy y坐标 纵坐标",
    "cx": "cx xc xcenter centerx xcentre centrex 中心x 中心点x x中心",
    "cy": "cy yc ycenter centery ycentre centrey 中心y 中心点y y中心",
    "w": "w bboxwidth bboxw boxwidth boxw 框宽 宽 width 宽度",
    "h": "h bboxheight bboxh boxheight boxh 框高 高 height 高度",
    "bbox": "bbox box boundingbox boxes xyxy xywh cxcywh coordinate 边界框 检测框 框",
    "score": "score confidence conf confidencescore scores probability prob detectionscore predscore "
    "置信度 得分 分数 概率",
    "crowd": "crowd iscrowd isgroupof 群体 人群",
    "difficult": "difficult isdifficult 困难 难例",
    "area": "area 面积",
    "image_width": "imagewidth imgwidth imgw imagew 图片宽度 图像宽度 图片宽 图像宽 width w 宽度 宽",
    "image_height": "imageheight imgheight imgh imageh 图片高度 图像高度 图片高 图像高 height h 高度 高",
    "model": f"{MODEL.synonyms} modelversion",
    "angle": "angle rotation theta angledeg angledegrees rotationdeg anglerad angleradians rotationrad 角度",
    **{corner: corner for corner in QUAD[4:]},
    "id": "annotationid annid objectid id",
}
_UNIT = r"(?i)^\w*box\.|\s*[(\[（].*[)\]）]\s*$|[_ ](px|pixels?|norm|normali[sz]ed)$"
_BOXES = (
    (("x1", "y1", "x2", "y2"), ("xyxy",)),
    (("cx", "cy", "w", "h"), ("cxcywh",)),
    (("x1", "y1", "w", "h"), ("xywh",)),
    (("x", "y", "w", "h"), ("xywh", "cxcywh")),
    (("bbox",), ("xyxy", "xywh", "cxcywh")),
)
_MEASURES = ("area", "angle", "image_width", "image_height")
_BOX_ROLES = {role for roles, _ in _BOXES for role in roles}
ROLES = tuple(_SYNONYMS)
_DECISIVE_ROLES = ("label", "class_id", "score")
_SIDED_ROLES = (*_DECISIVE_ROLES, *sorted(_BOX_ROLES))
_NO_CLASS = Role(
    "other", "source domain site location camera date time timestamp weather resolution visibility"
)
_ZERO_BASED = {name: Role(name, name, ignored=_UNIT) for name in ("x0", "y0", "x1", "y1")}


@cache
def _role(name: str, side: Side | None = None) -> Role:
    """Only what describes a box can be one side's. Two classes or two scores are a question."""
    return Role(
        name,
        _SYNONYMS[name],
        side if name in _SIDED_ROLES else None,
        vague="name type object 名称",
        ignored=_UNIT,
        conflict=columns_differ if name in _DECISIVE_ROLES else None,
    )


@dataclass(frozen=True)
class BoxColumns:
    box: tuple[str, ...]
    box_roles: tuple[str, ...]
    layouts: tuple[str, ...]
    others: Mapping[str, str]
    """The heading of each other role that the table fills."""

    @property
    def has_image(self) -> bool:
        return "image" in self.others or "image_id" in self.others


def guess_roles(headings: Sequence[str], roles: Sequence[str] = ROLES) -> dict[str, str]:
    """The heading that each role would take. Two roles may take the same one."""
    guessed = {role: heading for role in roles if (heading := _role(role).find(headings))}
    if "x2" not in guessed and "x2" in roles:
        corners = [heading for role in _ZERO_BASED.values() if (heading := role.find(headings))]
        guessed |= dict(zip(_BOXES[0][0], corners, strict=True)) if len(corners) == 4 else {}
    return guessed


def box_roles(roles: Mapping[str, str]) -> tuple[str, ...] | None:
    """Those among the roles that make up a box."""
    return next((box for box, _ in _BOXES if set(box) <= set(roles)), None)


def side_columns(headings: Sequence[str], *, is_truth: bool) -> dict[str, str]:
    """The columns that are headed as this side's own, such as `pred_label` or `gt_x1`, by role."""
    roles = [_role(name, "truth" if is_truth else "model") for name in _SIDED_ROLES]
    guessed = {role.name: found for role in roles if (found := role.find(headings)) and role.is_marked(found)}
    box = box_roles(guessed) or ()
    return {role: guessed[role] for role in (*_DECISIVE_ROLES, *box) if role in guessed}


def box_wish(options: Options, *, is_truth: bool) -> TableWish:
    def fits(table: Table) -> bool:
        try:
            columns = find_box_columns(table, options.columns, is_truth=is_truth)
        except InputError:
            return False
        return columns is not None and columns.has_image

    def numeric(headings: Sequence[str]) -> list[str]:
        guessed = guess_roles(headings, [*sorted(_BOX_ROLES - {"bbox"}), "score", *_MEASURES]).values()
        return [heading for heading in guessed if heading not in options.columns.values()]

    return TableWish(options.sheet, "truth_sheet" if is_truth else "sheet", fits, numeric)


def find_box_columns(table: Table, chosen: Mapping[str, str], *, is_truth: bool) -> BoxColumns | None:
    if unknown := set(chosen) - set(ROLES):
        raise InputError(
            Message("A column cannot have the role “{role}”.", role=min(unknown)),
            Message("Choose among: {choices}.", choices=", ".join(ROLES)),
        )
    picked = {role: chosen_column(table, heading) for role, heading in chosen.items() if heading}
    free = [heading for heading in table.columns if heading not in picked.values()]
    guessed, own = guess_roles(free), side_columns(free, is_truth=is_truth)
    if "class_id" in own:
        guessed.pop("label", None)
    if _BOX_ROLES & set(own) and not _BOX_ROLES & set(picked):
        guessed = {role: heading for role, heading in guessed.items() if role not in _BOX_ROLES}
    guessed |= own
    roles = {role: heading for role, heading in (guessed | picked).items() if chosen.get(role, True)}
    for role in {*_MEASURES, *["score"] * is_truth} & roles.keys() - picked.keys():
        # An “area” may be a place, and a truth's “confidence” may be “high”.
        if _holds_words(table, roles[role]):
            del roles[role]
    wanted = _BOX_ROLES & set(picked)
    for parts, layouts in _BOXES:
        if set(parts) <= set(roles) and wanted <= set(parts):
            box = tuple(roles[role] for role in parts)
            others = {r: at for r, at in roles.items() if r not in _BOX_ROLES and at not in box}
            if box[0].casefold() in layouts:
                layouts = (box[0].casefold(),)
            elif len(box) == 1 and others.get("class_id") == "category_id":
                layouts = ("xywh",)
            return BoxColumns(box, parts, layouts, others)
    return None


def _holds_words(table: Table, heading: str) -> bool:
    return bool(np.isnan(table.numbers_or_nan(heading)).all() and not table.lacks_number(heading).all())


def may_name_classes(heading: str) -> bool:
    """Of a column that has no role."""
    return _NO_CLASS.find([heading]) is None and not is_track_field(heading)


def check_rivals(
    table: Table, columns: BoxColumns, chosen: Mapping[str, str], *, is_truth: bool
) -> list[Notice]:
    """Refuse two columns that could equally be the class or the score, and report any other rivals."""
    used = {**columns.others, **dict(zip(columns.box_roles, columns.box, strict=True))}
    spare = [heading for heading in table.columns if heading not in used.values()]

    def setting(name: str, heading: str) -> dict[str, Any]:
        return {"truth_columns" if is_truth else "columns": {**chosen, name: heading}}

    notices = []
    for name, heading in used.items():
        if name not in (*chosen, "id") and not (is_truth and name in ("score", "model")):
            role = _role(name, "truth" if is_truth else "model")
            role.refuse_conflict(table, heading, spare, partial(setting, name))
            notices += role.rival_notices(table, heading, spare, partial(setting, name))
    return notices


def unused_columns(table: Table, columns: BoxColumns) -> list[str]:
    used = (*columns.box, *columns.others.values())
    return [column for column in table.columns if column not in used and not table.is_index(column)]


def unknown_columns(table: Table, *, is_truth: bool) -> NeedsChoice:
    return NeedsChoice(
        Message(
            "Its columns ({columns}) do not say which hold the image, the class and the box.",
            columns=examples((heading[:40] for heading in table.columns), 12),
        ),
        Message(
            "Head them image, label, x1, y1, x2, y2 and score, or choose them, as in {option}.",
            option=Settings({"truth_columns" if is_truth else "columns": {"image": "photo"}}),
        ),
        options=["truth_columns" if is_truth else "columns"],
        headings=table.columns,
        file=table.name,
    )
