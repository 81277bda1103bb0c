"""Relevance judgements and runs."""
