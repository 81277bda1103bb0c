"""Every view of the detection pages, as a page and its query."""

VIEWS = [
    ("overview", {}),
    ("confusion", {}),
    *(("curves", {"tab": tab}) for tab in ("pr", "roc", "confidence")),
    *(("classes", {"tab": tab}) for tab in ("table", "charts")),
    *(("errors", {"tab": tab}) for tab in ("types", "recall")),
    *(("labels", query) for query in ({}, {"suspect": "1"}, {"tab": "effect"})),
    ("images", {"by_image": "true", "order": "name", "size": "small", "least_score": "0.3"}),
    *(("images", {"show": show}) for show in ("mistakes", "cell", "miss", "fixed")),
    ("slices", {}),
    ("slices", {"by": "(class)", "all_models": "true", "metric": "precision"}),
    ("threshold", {}),
    ("export", {"intervals": "all"}),
    ("export", {"rows": "classes"}),
    *(("export", {"part": part}) for part in ("figures", "examples", "methods", "summary")),
    ("compare", {"tab": "costs"}),
    ("compare", {"tab": "history"}),
    ("compare", {"tab": "gate", "by_class": "true", "slice_by": "objects_per_image", "metric": "map"}),
    *(
        ("compare", {"tab": tab})
        for tab in ("leaderboard", "curves", "classes", "matrices", "changes", "protocols")
    ),
]
