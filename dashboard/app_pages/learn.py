"""The course: lessons, exercises and the glossary."""

from dashboard.lessons.prose import read_prose
from dashboard.lessons.views.exercises import show_exercises
from dashboard.lessons.views.glossary import show_glossary
from dashboard.lessons.views.lesson import show_lesson
from dashboard.lessons.views.navigation import CHAPTERS, go_to, is_presented, show_bar
from dashboard.lessons.views.stage import from_url

chapter = from_url("lesson", CHAPTERS)
prose = read_prose(chapter)
show_bar(chapter, prose)

if chapter == "glossary":
    show_glossary(prose)
elif chapter == "exercises":
    show_exercises(presented=is_presented())
else:
    following = CHAPTERS[CHAPTERS.index(chapter) + 1]
    show_lesson(chapter, prose, presented=is_presented(), go_on=lambda: go_to(following))
