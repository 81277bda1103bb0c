"""A saved project holds its notices as they were worded. Listing them here keeps their translations."""

from dashboard.i18n.language import later

OF_VERSION_1 = (
    later(
        "No score is under 0.5, so “{label}” may be the model's own answer, and the score its confidence "
        "in it. If so, these numbers mean nothing: add a column of true labels."
    ),
    later("{file}: annotations on images that it does not list are left out ({count:,}): {names}."),
    later("{file}: annotations of categories that it does not list are left out ({count:,}): {names}."),
    later("{file}: some tasks ({count:,}) have several annotations. The last that is not cancelled is used."),
    later("{file}: some tasks ({count:,}) were skipped or never annotated, and their images are left out."),
    later("{file}: rows that are marked 0 ({count:,}) are no objects. Those of people are ignored regions."),
    later("{file}: records that lack the box that the others have are left out ({count:,})."),
    later("{file}: shapes that enclose no area are left out ({count:,}): {kinds}."),
    later("Bad records were skipped: {count:,}. The first is in {file}, {place}: {problem}"),
    later("{file}: files of another kind are not read ({count:,}): {names}. To read those, give them alone."),
)
