"""Ranked retrieval, scored as trec_eval scores it."""
