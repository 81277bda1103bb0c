"""What programs may rely on. `python -m tests.released.surface` prints a release's file."""

import ast
import inspect
import json
import re
import tempfile
from pathlib import Path

import metrics
import sample_data
from tests.commands import run
from tests.released.python_calls import CALLS, names_for_calls, plain

SAMPLES = Path(sample_data.__file__).parent
ROOT = SAMPLES.parent
STREET = [SAMPLES / "street" / name for name in ("ground_truth.json", "eager.json", "careful.json")]
RUNS = {
    "evaluate": ["evaluate", *STREET],
    "compare": ["compare", *STREET, "--resamples", 100],
    "classify binary": ["classify", SAMPLES / "classification" / "screening.csv"],
    "classify multiclass": ["classify", SAMPLES / "classification" / "animals-small.csv"],
    "rank": ["rank", *(SAMPLES / "retrieval" / f"{name}.txt" for name in ("qrels", "keyword", "hybrid"))],
}


def signatures():
    """Each public name, with its arguments as `name@position`, or as `name` for a keyword."""
    found = []
    for name in metrics.__all__:
        found.append(name)
        value = getattr(metrics, name)
        if inspect.isfunction(value):
            for place, each in enumerate(inspect.signature(value).parameters.values()):
                if each.kind is not each.VAR_KEYWORD:
                    found.append(
                        f"{name}({each.name}{'' if each.kind is each.KEYWORD_ONLY else f'@{place}'})"
                    )
    return found


def flags():
    commands = re.findall(r"^  ([a-z]+)  ", run("--help")[1].partition("Commands:")[2], re.MULTILINE)
    return [
        f"{command} {flag}"
        for command in commands
        for flag in re.findall(r"^  (--[a-z-]+)", run(command, "--help")[1], re.MULTILINE)
    ]


def json_keys():
    def paths(value, path):
        if isinstance(value, dict):
            for key, item in value.items():
                yield f"{path}.{key}"
                yield from paths(item, f"{path}.{key}")
        elif isinstance(value, list):
            for item in value:
                yield from paths(item, f"{path}[]")

    return sorted(
        {key for name, line in RUNS.items() for key in paths(json.loads(run(*line, "--json")[1]), name)}
    )


def notice_codes():
    sources = (path for package in ("metrics", "dashboard") for path in (ROOT / package).rglob("*.py"))
    calls = (node for path in sources for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    return sorted(
        {
            call.args[0].value
            for call in calls
            if isinstance(call, ast.Call)
            and getattr(call.func, "id", "") == "Notice"
            and isinstance(call.args[0], ast.Constant)
        }
    )


PARTS = {part.__name__: part for part in (signatures, flags, json_keys, notice_codes)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        names = names_for_calls(Path(scratch))
        results = {call: plain(eval(call, names)) for call in CALLS}
    sections = [f'"{name}": {json.dumps(part(), indent=0)}' for name, part in PARTS.items()]
    lines = ",\n".join(f"{json.dumps(call)}: {json.dumps(value)}" for call, value in results.items())
    print("{" + ",\n".join([*sections, f'"python": {{\n{lines}\n}}']) + "}")
