"""A methods paragraph that a reviewer can check, with the inputs' digests."""

from __future__ import annotations

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from dashboard.i18n.language import tr, translate
from dashboard.output.latex import for_latex, with_needs
from dashboard.output.text import for_markdown_file, sentences
from dashboard.write_up import WriteUp
from metrics.messages import Message, TextFilter, as_flag_text
from metrics.options import OPTIONS
from metrics.project.digests import input_digests, option_digests
from metrics.project.draft import Draft
from metrics.project.naming import model_name, short_name


def methods_markdown(write_up: WriteUp, draft: Draft[Any]) -> str:
    digests = "".join(f"- {for_markdown_file(name)}: `{each}`\n" for name, each in _digests(write_up, draft))
    return f"{_paragraph(write_up, draft, for_markdown_file)}\n\n{digests}"


def methods_latex(write_up: WriteUp, draft: Draft[Any]) -> str:
    lines = []
    for name, digest in _digests(write_up, draft):
        pieces = r"\allowbreak{}".join(digest[at : at + 8] for at in range(0, len(digest), 8))
        lines.append(f"\\noindent {for_latex(name)}: \\texttt{{{pieces}}}\\par\n")
    listed = f"{{\\smallskip\\footnotesize\\raggedright\n{''.join(lines)}}}\n" if lines else ""
    return with_needs(f"{{\\sloppy {for_latex(_paragraph(write_up, draft, str))}\\par}}\n{listed}")


def _paragraph(write_up: WriteUp, draft: Draft[Any], escape: TextFilter) -> str:
    lines = [each.render(translate, escape) for each in write_up.methods]
    for entry in draft.in_use:
        models = [name for name in entry.names.values() if name and name in write_up.models]
        if entry.digests and models not in ([], [model_name(entry.name)]):
            named = {"models": escape(", ".join(models)), "file": escape(short_name(entry.name))}
            lines.append(tr("The results of {models} are in {file}.", **named))
    for name, options in (*((each.name, each.options) for each in draft.in_use), ("", draft.shared)):
        if flags := escape(_flags(options)):
            lines.append(
                tr("{file} was read with {flags}.", file=escape(short_name(name)), flags=flags)
                if name
                else tr("All files were read with {flags}.", flags=flags)
            )
    made = Message(
        "All numbers were computed with Boxscore {version}.", version=version("boxscore-dashboard")
    )
    lines.append(made.render(translate))
    if _digests(write_up, draft):
        lines.append(tr("The inputs have these SHA-256 digests:"))
    return sentences(lines)


def _flags(options: Mapping[str, Any]) -> str:
    """Those that name a file have its digest."""
    return " ".join(as_flag_text(*each) for each in options.items() if OPTIONS[each[0]].kind.holds is None)


def _digests(write_up: WriteUp, draft: Draft[Any]) -> list[tuple[str, str]]:
    own = write_up.digests or input_digests(draft, write_up.models)
    return list(dict.fromkeys((*own, *option_digests(draft))))
