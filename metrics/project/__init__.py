"""The one loader of a truth and its models."""
