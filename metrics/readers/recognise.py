"""What a format is, and the loop that asks each one whether it claims a source."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Generic, Literal, TypeVar

from metrics.messages import (
    InputError,
    Message,
    NeedsChoice,
    Repair,
    Settings,
    choose_among,
    examples,
    listed,
)
from metrics.readers.files import limits
from metrics.readers.parsed import ParsedFile, Syntax

Request = TypeVar("Request")
Result = TypeVar("Result")
Files = Sequence[ParsedFile]


@dataclass(frozen=True)
class Format(Generic[Request, Result]):
    key: str
    title: Message
    looks_like: Message
    """What it claims, which is also why it declines anything else."""
    syntaxes: tuple[Syntax, ...]
    claim: Callable[[Files, Request], Files]
    """Of the files in one of `syntaxes`, those that have the format's structure."""
    read: Callable[[Files, Request], Result]
    side: Literal["truth", "output", "either"] = "either"
    """What it usually holds. A claim on the other side counts only where there is no better one."""
    unit: Literal["data set", "image", "class"] = "data set"
    """The most that one of its files can be about. A JSON file or a table may still hold just one image."""
    empty_file: Literal["no boxes", "left out"] = "no boxes"
    """What an empty file among its files means. A tool that always writes a header never makes one."""
    is_plain: bool = False
    """A plain format is asked only about the files that no named producer claims."""
    is_variant: bool = False
    """A variant of another format is read only where the user names it."""


@dataclass(frozen=True)
class Claim(Generic[Request, Result]):
    format: Format[Request, Result]
    files: Files
    passed_over: Files = ()
    """The files that other formats claimed."""


def each_file(test: Callable[[ParsedFile], object]) -> Callable[[Files, Any], Files]:
    """The claim of a format that can tell from one file."""

    def claim(files: Files, _: Any) -> Files:
        found = []
        for file in files:
            try:
                found += [file] if file.error is None and test(file) else []
            except InputError as error:
                file.error = error
        return found

    return claim


def claims_on(
    formats: Sequence[Format[Request, Result]], files: Files, request: Request
) -> list[Claim[Request, Result]]:
    claims: list[Claim[Request, Result]] = []
    for each in sorted(formats, key=attrgetter("is_plain")):
        taken = {file for claim in claims for file in claim.files} if each.is_plain else ()
        fitting = [file for file in files if file.syntax in each.syntaxes and file not in taken]
        if fitting and not each.is_variant and (claimed := each.claim(fitting, request)):
            claims.append(Claim(each, claimed))
    return claims


def recognise(
    formats: Sequence[Format[Request, Result]],
    files: Files,
    request: Request,
    *,
    name: str,
    option: str,
    chosen: str | None,
    is_truth: bool,
) -> Claim[Request, Result] | None:
    """The one format of a source, or None. Several are a question that `option` answers."""
    if chosen is not None:
        return _chosen(formats, files, request, name, option, chosen)
    claims = claims_on(formats, files, request)
    if not claims:
        return None

    def rank(claim: Claim[Request, Result]) -> tuple[bool, bool]:
        return claim.format.side == ("output" if is_truth else "truth"), claim.format.is_plain

    best, *rivals = (claim for claim in claims if rank(claim) == min(map(rank, claims)))
    if rivals:
        repairs = [
            Repair({option: each.format.key}, Message("Read it as {format}.", format=each.format.title))
            for each in (best, *rivals)
        ]
        titles = listed(each.format.title for each in (best, *rivals))
        problem = Message("It can be read in more than one format: {formats}.", formats=titles)
        raise choose_among(problem, repairs, file=name)
    return replace(best, passed_over=[file for each in claims if each is not best for file in each.files])


def unknown_format(formats: Sequence[Format[Any, Any]], files: Files, name: str, option: str) -> InputError:
    """With what the file holds instead, and the one format that it is nearest to, if any."""
    for file in files[:1]:
        if file.syntax in ("json", "xml", "text") and (cause := _not_data(file)):
            return cause
    if damaged := [file.error for file in files if file.error]:
        return damaged[0]
    problem = Message("It is in no format that is known.")
    for file in [file for file in files if file.syntax in ("json", "xml", "text")][:1]:
        found, words = _contents(file)
        problem = Message("{problem} {found}", problem=problem, found=found)
        shared = {
            each: len(words & set(re.findall(r"\w{4,}", each.looks_like.template)))
            for each in formats
            if file.syntax == each.syntaxes[0] and not each.is_variant
        }
        if (nearest := max(shared, key=shared.__getitem__, default=None)) and shared[nearest]:
            problem = Message(
                "{problem} The nearest is {format}: {shape}.",
                problem=problem,
                format=nearest.title,
                shape=nearest.looks_like,
            )
    remedy = Message(
        "Convert it to one of the formats, or name its format ({option}).", option=Settings(option)
    )
    return NeedsChoice(problem, remedy, options=[option], file=name)


def _not_data(file: ParsedFile) -> InputError | None:
    """What a download leaves in the place of a file."""
    start = file.data[:200].lstrip().lower()
    if start.startswith(b"version https://git-lfs"):
        problem = Message("It is a Git LFS pointer, and not the file itself.")
        return InputError(problem, Message("Run git lfs pull, or download the raw file."), file=file.name)
    if start.startswith((b"<!doctype html", b"<html")):
        problem = Message("It is a web page, as a failed download leaves one.")
        return InputError(problem, Message("Download the raw file again."), file=file.name)
    return None


def _contents(file: ParsedFile) -> tuple[Message, set[str]]:
    """In words, and as the keys that a format's description may share."""
    if file.syntax == "xml":
        return Message("Its root is <{tag}>.", tag=file.root_tag[:40]), {file.root_tag}
    value = file.sample if file.syntax == "json" else None
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict) and first:
        return Message("Its keys are {keys}.", keys=examples((key[:40] for key in first), 8)), set(first)
    line = next(filter(str.strip, file.first_lines), "")
    return Message("It starts with “{text}”.", text=line.strip()[:60]), set()


def _chosen(
    formats: Sequence[Format[Request, Result]],
    files: Files,
    request: Request,
    name: str,
    option: str,
    key: str,
) -> Claim[Request, Result]:
    by_key = {each.key: each for each in formats}
    if key not in by_key:
        raise NeedsChoice(
            Message("“{value}” is not a value of {option}.", value=str(key), option=Settings(option)),
            Message("Choose among: {choices}.", choices=", ".join(by_key)),
            options=[option],
        )
    format = by_key[key]
    fitting = [file for file in files if file.syntax in format.syntaxes]
    if not fitting:
        raise next((file.error for file in files if file.error), None) or NeedsChoice(
            Message("It is not {format}, which is {shape}.", format=format.title, shape=format.looks_like),
            Message("Choose another format ({option}), or none.", option=Settings(option)),
            options=[option],
            file=name,
        )
    return Claim(format, format.claim(fitting, request) or fitting)


def read_one(
    formats: Sequence[Format[Request, Result]],
    file: ParsedFile,
    request: Request,
    option: str,
    chosen: str | None,
) -> Result:
    """For the tasks in which each file stands alone."""
    if file.syntax == "empty":
        raise InputError(Message("It is empty."), Message("Give a table with a header row."), file=file.name)
    with limits.within_memory(file.name):
        claim = recognise(
            formats, [file], request, name=file.name, option=option, chosen=chosen, is_truth=True
        )
        if claim is None:
            raise unknown_format(formats, [file], file.name, option)
        return claim.format.read([file], request)
