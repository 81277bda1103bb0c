"""Classifiers' predictions."""
