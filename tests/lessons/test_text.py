"""The course's Markdown is complete, and every language says the same things."""

import re

import pytest

from dashboard.i18n.language import LANGUAGES
from dashboard.lessons import prose
from dashboard.lessons.course import LESSONS
from dashboard.lessons.prose import TEXT, read_prose
from dashboard.output.glossary import TERMS

CHAPTERS = [*LESSONS, "exercises", "glossary"]
TRANSLATIONS = [language for language in LANGUAGES if language != "en"]


def paragraphs(language, name):
    return (TEXT / language / f"{name}.md").read_text(encoding="utf-8").strip().split("\n\n")


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_every_file(language):
    assert sorted(path.stem for path in (TEXT / language).iterdir()) == sorted(CHAPTERS)


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("slug", LESSONS)
def test_a_lesson_has_its_idea_its_cases_and_questions_with_one_answer(slug, language):
    text, examples = read_prose(slug, language), LESSONS[slug].examples
    assert text.idea and (text.body or text.cases)
    assert len(text.cases) == (len(examples) if len(examples) > 1 else bool(LESSONS[slug].aside))
    assert len(text.questions) in (1, 2)
    assert all(len(each.options) > 1 and len(each.right) == 1 and each.explanation for each in text.questions)


@pytest.mark.parametrize("language", TRANSLATIONS)
@pytest.mark.parametrize("name", CHAPTERS)
def test_a_translation_keeps_each_paragraph_s_numbers_answers_and_fields(name, language):
    def fixed_parts(paragraph):
        loose = re.findall(r"\$.*\$|\{#?[\w-]+\}|(?<![A-Za-z\d])\d+(?:[.,/]\d+)*%?", paragraph)
        return set(loose), re.findall(r"^(?:#+|>|- \[.\])", paragraph, re.MULTILINE)

    assert list(map(fixed_parts, paragraphs(language, name))) == list(
        map(fixed_parts, paragraphs("en", name))
    )


@pytest.mark.parametrize("name", CHAPTERS)
def test_no_english_is_left_in_the_chinese(name):
    for english, chinese in zip(paragraphs("en", name), paragraphs("zh", name), strict=True):
        words = re.sub(r"\$.*\$|\{#?[\w-]+\}", "", chinese)
        assert not re.search(r"[a-z]{2,} [a-z]{2,}", words)
        assert re.search("[一-鿿]", words) or not re.search("[a-z]{3}", re.sub(r"\$.*\$", "", english))


def test_every_term_leads_to_a_lesson():
    terms = read_prose("glossary", "en").sections
    assert all(term.paragraphs[0].startswith("$") and len(term.paragraphs) == 2 for term in terms)
    assert {term.lesson for term in (*terms, *TERMS.values())} <= set(LESSONS)


def test_a_file_saved_on_windows_reads_the_same_and_english_stands_in(tmp_path, monkeypatch):
    expected = read_prose("iou", "en")
    (tmp_path / "en").mkdir()
    text = (TEXT / "en" / "iou.md").read_text(encoding="utf-8")
    (tmp_path / "en" / "iou.md").write_text(text, encoding="utf-8-sig", newline="\r\n")
    monkeypatch.setattr(prose, "TEXT", tmp_path)
    assert read_prose("iou", "zh") == expected
