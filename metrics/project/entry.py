"""One input: its files, its options, and what was read of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from metrics.messages import InputError, Message, Settings
from metrics.options import OPTIONS
from metrics.readers.files.file import File
from metrics.readers.files.sources import Source, Upload, open_source

SIDES = ("truth", "model")
"""The roles that every task has. Any other is named after its option, such as `metadata`."""


@dataclass(frozen=True, eq=False)
class Entry:
    """It stays until its user removes it."""

    name: str
    role: str
    files: tuple[Upload | File, ...] = ()
    """Empty for arrays, and for an input of a version-1 project: those cannot be read again."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """Its own, under their plain names."""
    found: Mapping[str, Any] = field(default_factory=dict)
    """What was read. A truth, or a lone model that the file does not name, is under ""."""
    digests: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file that `found` was made of, by its path."""
    error: InputError | None = None
    """Why it could not be read."""
    names: Mapping[str, str | None] = field(default_factory=dict)
    """What each model that it holds is called, or None once that is removed."""
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By option, the values that the files offer, such as a workbook's sheets."""
    folders: tuple[str, ...] = ()
    """Those that it lies in, which name its model once another file has the same name."""
    is_confirmed: bool = False
    """Its user has said which side it is, so its looks raise no question."""
    colours: Mapping[str, str] = field(default_factory=dict)
    """Those that its user gave its models, under the keys of `names`."""

    @property
    def title(self) -> str:
        return ", ".join(filter(None, self.names.values())) or self.name

    @property
    def models(self) -> dict[str, Any]:
        return {name: self.found[inner] for inner, name in self.names.items() if name and inner in self.found}

    def without_option(self, name: str) -> Entry:
        return replace(self, options={key: value for key, value in self.options.items() if key != name})

    def refuse_to_read_again(self, options: Iterable[str]) -> None:
        """For one without files: an option that says how to read them would be passed over unseen."""
        for name in sorted(options):
            if OPTIONS[name].step == "read" and name != "encoding":
                raise InputError(
                    Message("It has been read already, so {option} cannot apply.", option=Settings(name)),
                    Message("Give the option together with the original file."),
                    file=self.name,
                )

    def opened(self) -> Source:
        """Its files, unpacked. A lone one bears the entry's name, so that a message says which is meant."""
        source = open_source(list(self.files), self.options.get("encoding"))
        files = tuple(
            replace(each, name=self.name) if each.name == source.name else each for each in source.files
        )
        return replace(source, name=self.name, files=files)


def leaves_of(source: Source) -> tuple[File, ...]:
    """Each file and photo, with a Parquet folder as its parts."""
    parts = (part for file in source.files for part in file.parts or [file] if file.suffix != ".npy")
    return (*parts, *source.arrays, *source.photos)
