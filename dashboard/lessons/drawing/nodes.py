"""An element tree. Text stays text in the browser and on paper."""

from __future__ import annotations

from collections.abc import Set
from dataclasses import dataclass
from html import escape


@dataclass(frozen=True)
class Node:
    tag: str
    attributes: dict[str, str]
    children: tuple[Node | str, ...]

    def to_data(self) -> list[object]:
        """As `stage.js` takes it."""
        children = [child if isinstance(child, str) else child.to_data() for child in self.children]
        return [self.tag, self.attributes, children]

    def named(self, name: str) -> Node:
        """With one more class, by which a lesson's step can hold it back."""
        classes = f"{self.attributes.get('class', '')} {name}".strip()
        return Node(self.tag, {**self.attributes, "class": classes}, self.children)

    def without(self, classes: Set[str]) -> Node:
        """Less the elements that have one of these classes."""
        kept = (
            child if isinstance(child, str) else child.without(classes)
            for child in self.children
            if isinstance(child, str) or classes.isdisjoint(child.attributes.get("class", "").split())
        )
        return Node(self.tag, self.attributes, tuple(kept)) if classes else self

    def __html__(self) -> str:
        attributes = "".join(f' {name}="{escape(value)}"' for name, value in self.attributes.items())
        inside = "".join(escape(c) if isinstance(c, str) else c.__html__() for c in self.children)
        return f"<{self.tag}{attributes}>{inside}</{self.tag}>"


def node(selector: str, *children: Node | str | None, **attributes: object) -> Node:
    """`node("rect.tp", aria_label=…)` is `<rect class="tp" aria-label=…>`. A child of None drops out."""
    tag, *classes = selector.split(".")
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    if any(classes):
        named["class"] = " ".join(filter(None, classes))
    return Node(tag, named, tuple(child for child in children if child is not None))
