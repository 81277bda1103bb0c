"""Run the `boxscore` command in this process."""

import io
from contextlib import redirect_stderr, redirect_stdout

import pytest

from dashboard.cli import main


def run(*arguments):
    """The exit code, stdout and stderr."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err), pytest.raises(SystemExit) as stop:
        main(list(map(str, arguments)))
    return stop.value.code, out.getvalue(), err.getvalue()
