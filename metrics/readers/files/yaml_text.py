"""YAML as text, lists and mappings, with a bound on nesting."""

from __future__ import annotations

from typing import Any

from metrics.messages import InputError, Message
from metrics.readers.files import limits


def load_yaml(text: str, file: str) -> Any:
    import yaml

    try:
        depth = 0
        for event in yaml.parse(text, yaml.BaseLoader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING:
                raise limits.too_deep(file)
        # The base loader builds only text, lists and mappings, so a class named “no” or “007” stays itself.
        return yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        raise InputError(
            Message("It is not valid YAML ({reason}).", reason=str(getattr(error, "problem", error))[:120]),
            Message("Correct it, or give a text file with one name on each line."),
            file=file,
            place=Message("line {number}", number=mark.line + 1) if mark else None,
        ) from None
