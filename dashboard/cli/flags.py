"""The table of options as a command's flags."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar, cast

import typer
from typer.core import TyperCommand

from metrics.messages import flag
from metrics.options import Option, Options, options_of
from metrics.options.table import READING, TOPICS, Whose
from metrics.project.task import TASKS

Command = TypeVar("Command", bound=Callable[..., None])
TaskName = Annotated[str, typer.Option(metavar="NAME", help=f"What the files hold: {', '.join(TASKS)}.")]


class CommandWithHeadings(TyperCommand):
    """Typer groups options only in its boxed help, which is slow to import and awkward to search."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {
            name: [] for name in ("Arguments", "Options", *TOPICS.values())
        }
        for parameter in self.get_params(ctx):
            usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
            if record := parameter.get_help_record(ctx):
                sections[getattr(parameter, "rich_help_panel", None) or usual].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def with_flags(tasks: Collection[str], *whose: Whose, has_truth: bool = True) -> Callable[[Command], Command]:
    """In the place of the command's `options`: a flag for each reading option, and for those of `whose`."""
    rows = options_of(tasks, whose) | options_of(tasks, READING)
    rows = {name: row for name, row in rows.items() if has_truth or name == row.name}

    def decorate(command: Command) -> Command:
        signature = inspect.signature(command, eval_str=True)
        parameters = [each for each in signature.parameters.values() if each.name != "options"]
        parameters += [_parameter(name, row, is_shared=len(tasks) > 1) for name, row in rows.items()]

        @functools.wraps(command)
        def run(**values: Any) -> None:
            typed = {name: value for name in rows if (value := values.pop(name)) is not None}
            given = {name: rows[name].checked(value, name, is_typed=True) for name, value in typed.items()}
            command(options=Options(**given), **values)

        run.__signature__ = signature.replace(parameters=parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return cast(Command, run)

    return decorate


def _parameter(name: str, row: Option, *, is_shared: bool) -> inspect.Parameter:
    sentences = [row.help if name == row.name else "The same, for the truth."]
    if row.choices and name == row.name and row.name != "encoding":
        sentences.append(f"{'Such as' if row.takes_others else 'One of'} {', '.join(row.choices)}.")
    if row.default:
        sentences.append(f"By default {row.default}.")
    if row.kind.typed_as == list[str]:
        sentences.append("Repeatable.")
    if is_shared and row.tasks:
        sentences.append(f"For {' and '.join(row.tasks)}.")
    option = typer.Option(
        flag(name), metavar=row.metavar or None, help=" ".join(sentences), rich_help_panel=TOPICS[row.topic]
    )
    typed_as: Any = row.kind.typed_as | None
    annotation = Annotated[typed_as, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
