"""Writing a file so that it is whole or not there."""

from __future__ import annotations

import os
import secrets
import shutil
from functools import partial
from pathlib import Path

from metrics.messages import InputError, Message


def write_whole(path: str | os.PathLike[str], data: bytes) -> None:
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # A pipe or a device cannot be replaced.
            Path(path).write_bytes(data)
            return
        target = Path(os.path.realpath(path))
        unfinished = target.with_name(f".{secrets.token_hex(8)}.part")
        # Until it has the mode of the file that it replaces, it is for its owner alone.
        opener = partial(os.open, mode=0o600 if target.exists() else 0o666)
        try:
            with open(unfinished, "xb", opener=opener) as stream:
                stream.write(data)
                stream.flush()
                os.fsync(stream.fileno())
            if target.exists():
                shutil.copymode(target, unfinished)
            unfinished.replace(target)
        finally:
            unfinished.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(path, error) from error


def unwritable(path: str | os.PathLike[str], error: OSError) -> InputError:
    return InputError(
        Message("It cannot be written ({reason}).", reason=error.strerror),
        Message("Choose a file in a folder that exists and that you may write to."),
        file=str(path),
    )
