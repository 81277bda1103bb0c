"""The catalogues are complete, and nothing that a visitor reads bypasses them."""

import json
import re
from contextvars import copy_context

import pytest
from babel.messages import Message as Entry
from babel.messages.pofile import read_po

from dashboard.i18n import language
from dashboard.i18n.__main__ import fault, forms, refresh
from dashboard.i18n.language import LANGUAGES, LOCALES, current_language, tr, translate
from dashboard.i18n.templates import all_uses, uses_in
from dashboard.lessons.course import LESSONS
from dashboard.output.report.detection import detection_report
from dashboard.state.startup import sample_cache
from metrics.messages import InputError, Message, Notice
from metrics.project.saved.messages import message_from, message_json
from tests.detection_pages import VIEWS
from tests.test_pages import CASES, cache_of, run_page

USES = all_uses()
ADVICE = "Run `python -m dashboard.i18n`, and translate what it lists."
OTHER_VIEWS = [
    ("images", {"image": "street_009.jpg", "against": "budget"}),
    ("data", {}),
    *(("classification", {"tab": tab}) for tab in ("overview", "compare", "advice", "calibration", "export")),
    *(("classification", {"sample": "animals", "tab": tab}) for tab in ("matrix", "curves", "compare")),
    *(("classification", {"sample": "tags", "tab": tab}) for tab in ("labels", "label", "compare")),
    *(("segmentation", {"tab": tab}) for tab in ("overview", "images", "compare", "slices", "export")),
    *(("segmentation", {"sample": "ponds", **query}) for query in ({}, {"image": "pond_01"})),
    *(("retrieval", {"tab": tab}) for tab in ("curves", "queries", "compare", "export")),
    *(("learn", {"lesson": lesson}) for lesson in (*LESSONS, "exercises")),
]
ENGLISH = re.compile(r"\b[A-Za-z][a-z]+,? [a-z]+ [a-z]{2,}\b")
NOT_PROSE = re.compile(r"<(style|script)>.*?</\1>|<[^>]*>", re.DOTALL)
TEXT_FIELDS = ("label", "body", "help", "placeholder", "options", "content", "columns", "json")


def entries(path):
    with path.open("rb") as file:
        return {entry.id: entry for entry in read_po(file) if entry.id}


@pytest.fixture(params=[code for code in LANGUAGES if code != "en"])
def translations(request):
    return entries(LOCALES / f"{request.param}.po")


def test_every_template_is_a_literal():
    assert [use for use in USES if use.template is None] == []


def test_no_translation_is_missing(translations):
    assert {use.template for use in USES} - translations.keys() == set(), ADVICE
    assert [entry.id for entry in translations.values() if fault(entry)] == [], ADVICE


def test_no_translation_is_unused(translations):
    assert translations.keys() - {use.template for use in USES} == set(), ADVICE


def test_translations_keep_their_options_and_markup(translations):
    kept = re.compile(r"--[a-z][a-z-]*|\*\*|`|\n")
    for entry in translations.values():
        texts = forms(entry.id) + forms(entry.string)
        assert len({tuple(sorted(kept.findall(text))) for text in texts if text}) == 1, entry.id


def test_a_singular_needs_no_value_that_its_plural_lacks():
    for singular, plural in (use.template for use in USES if isinstance(use.template, tuple)):
        assert fault(Entry((singular, plural), (singular, plural))) is None, singular


def test_bold_text_closes(translations):
    """Markdown does not close `**` between punctuation and a letter, and Chinese puts no space there."""
    for translation in (text for entry in translations.values() for text in forms(entry.string)):
        for inside, after in re.findall(r"\*\*(.+?)\*\*(.?)", translation):
            assert inside[-1].isalnum() or not (after.isalnum() or after == "{"), translation


@pytest.mark.parametrize("translation", ["{n} 个", "{count:,} 个", "个", "{n:,} 个 {", "{n:,} {n!r}"])
def test_a_changed_field_is_caught(translation):
    assert fault(Entry("{n:,} boxes", translation)) == "fields differ in"


def test_templates_are_found_in_f_strings_and_after_a_notice_s_code():
    source = """f"{tr('a')}"\nNotice("code", "b" "c")\nlanguage.later("d")\ntr(f"{x}")\nMessage(name)"""
    found = {use.line: use.template for use in uses_in(source, "page.py")}
    assert found == {1: "a", 2: "bc", 3: "d", 4: None, 5: None}


def test_the_tool_adds_keeps_and_drops(tmp_path, capsys):
    path = tmp_path / "zh.po"
    path.write_text('# A note\nmsgid "Kept"\nmsgstr "保留"\n\nmsgid "Old"\nmsgstr "旧"\n', encoding="utf-8")
    uses = list(uses_in('tr("Kept"), tr("95% interval")', "page.py"))
    assert refresh(path, uses) == ["zh.po: untranslated '95% interval'"]
    assert {key: entry.string for key, entry in entries(path).items()} == {"Kept": "保留", "95% interval": ""}
    assert "dropped 'Old' = '旧'" in capsys.readouterr().out
    written = path.read_text(encoding="utf-8")
    assert "# A note\n#: page.py\n" in written and "python-format" not in written
    refresh(path, uses)
    assert path.read_text(encoding="utf-8") == written


def test_a_plural_needs_a_count():
    found = uses_in('tr("a", "b", count=n)\nNotice("code", "c", "d", count=n)\ntr("a", "b", n=n)', "page.py")
    assert [use.template for use in found] == [("a", "b"), ("c", "d"), None]


def test_a_new_language_has_its_own_plural_forms(tmp_path, monkeypatch):
    path, uses = tmp_path / "pl.po", list(uses_in('tr("{count} file", "{count} files", count=n)', "page.py"))
    assert refresh(path, uses) == ["pl.po: untranslated ('{count} file', '{count} files')"]
    text = path.read_text(encoding="utf-8")
    for form, word in enumerate(["plik", "pliki", "plików"]):
        text = text.replace(f'msgstr[{form}] ""', f'msgstr[{form}] "{{count}} {word}"')
    path.write_text(text, encoding="utf-8")
    assert refresh(path, uses) == []
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    context = copy_context()
    context.run(current_language.set, "pl")
    said = [context.run(tr, "{count} file", "{count} files", count=count) for count in (1, 2, 5)]
    assert said == ["1 plik", "2 pliki", "5 plików"]
    assert context.run(tr, "a cat", "cats", count=2) == "cats"
    assert context.run(translate, "") == ""


@pytest.mark.parametrize(("count", "text"), [(0, "0 objects"), (1, "1 object"), (1200, "1,200 objects")])
def test_a_saved_plural_reads_the_same_in_both_languages(count, text):
    notice = Notice("code", "{count:,} object", "{count:,} objects", count=count)
    for each in (notice, message_from(json.loads(json.dumps(message_json(notice))))):
        assert str(each) == text
        assert in_chinese(each.render, translate) == f"{count:,} 个目标"


def in_chinese(function, *arguments):
    context = copy_context()
    context.run(current_language.set, "zh")
    return context.run(function, *arguments)


def test_an_error_is_joined_with_its_language_s_punctuation():
    place = Message("row {row}", row=3)
    error = InputError(Message("It is empty."), Message("Check the path."), file="{a}.csv", place=place)
    assert str(error) == "{a}.csv, row 3: It is empty. Check the path."
    assert in_chinese(error.render, translate) == "{a}.csv，第 3 行：内容为空。请检查路径。"


def strings_in(value):
    """Every string in nested data, and in any JSON that those strings hold, but for CSS classes."""
    if isinstance(value, str):
        try:
            yield from strings_in(json.loads(value))
        except ValueError:
            yield value
    elif isinstance(value, dict):
        yield from strings_in([item for key, item in value.items() if key != "class"])
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def texts_of(proto):
    for field, value in proto.ListFields():
        for item in value if hasattr(value, "extend") else [value]:
            if hasattr(item, "ListFields"):
                yield from texts_of(item)
            elif field.name in TEXT_FIELDS:
                yield from strings_in(item)


def english_in(texts):
    return {match for text in texts for match in ENGLISH.findall(NOT_PROSE.sub("\n", text))}


def english_on(app):
    texts = [text for node in app.main if node.proto is not None for text in texts_of(node.proto)]
    return english_in(texts + [table.value.to_csv(sep="\t") for table in app.dataframe])


def test_english_is_noticed():
    assert len(english_on(run_page(sample_cache(), "overview", {"lang": "en"}))) > 10


@pytest.mark.slow
@pytest.mark.parametrize(("page", "query"), VIEWS + OTHER_VIEWS)
def test_a_chinese_page_has_no_english_sentence(page, query):
    assert english_on(run_page(sample_cache(), page, query | {"lang": "zh"})) == set()


@pytest.mark.parametrize("case", ["one model", "no detections", "no scores"])
def test_a_chinese_report_and_its_notices_have_no_english_sentence(case):
    truth, models, _ = CASES[case]
    app = run_page(cache_of(truth, models), "overview", {"lang": "zh"})
    report = in_chinese(detection_report, app.session_state["view"])
    assert "检测评测报告" in report
    assert english_on(app) | english_in([report]) == set()
