"""The pieces that all displays are made of. Text is escaped here, unless it is `Markup`.

Pictures take the notebook's text colour or a middle tone, so they suit light and dark themes.
"""

from collections.abc import Iterable, Sequence
from html import escape

from gmine_sql.present.terminal import printable

BLUE, ORANGE = "#2f7fd1", "#d9730d"


class Markup(str):
    """HTML that is safe as it stands."""


def element(tag: str, *children: str, **attributes: object) -> Markup:
    """An HTML or SVG element. An underscore in an attribute's name stands for a hyphen.

    >>> element("p", "a < b", element("b", "!"), aria_label='"')
    '<p aria-label="&quot;">a &lt; b<b>!</b></p>'
    """
    written = "".join(
        f' {name.rstrip("_").replace("_", "-")}="{escape(_attribute(value))}"'
        for name, value in attributes.items()
    )
    inner = (each if isinstance(each, Markup) else escape(printable(each)) for each in children)
    return Markup(f"<{tag}{written}>{''.join(inner)}</{tag}>")


def name(text: str) -> Markup:
    """A user's text, which cannot turn the words around it round if it runs from right to left."""
    return element("bdi", text)


def phrase(*parts: str) -> Markup:
    """Text and markup that stand together within a line."""
    return element("span", *parts)


def names(labels: Sequence[str]) -> Markup:
    """Several g-items in one basket."""
    return phrase(*[part for label in labels for part in (" + ", name(label))][1:])


def title(*parts: str) -> Markup:
    """A heading in bold."""
    return element("p", element("strong", *parts), style="margin: 0.8em 0 0.3em")


def note(*parts: str) -> Markup:
    """A paragraph in fainter type."""
    return element("p", *parts, style="opacity: 0.75; max-width: 52em; margin: 0.4em 0")


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], sides: str) -> Markup:
    """`sides` has "<" for each column that is set to the left, and ">" for each to the right."""
    styles = [
        "padding: 0.25em 0.6em; vertical-align: middle; text-align: "
        + ("left; overflow-wrap: break-word; max-width: 26em" if side == "<" else "right")
        for side in sides
    ]

    def row(tag: str, cells: Sequence[str]) -> Markup:
        return element("tr", *(element(tag, cell, style=s) for cell, s in zip(cells, styles)))

    head, body = row("th", headings), [row("td", cells) for cells in rows]
    style = "border-collapse: collapse; margin: 0; table-layout: auto"
    return element("table", element("thead", head), element("tbody", *body), style=style)


def picture(width: int, height: int, description: str, *shapes: Markup) -> Markup:
    """An SVG of some shapes. `description` is for screen readers."""
    style = f"width: {width}px; height: {height}px; max-width: none; vertical-align: middle"
    return element("svg", *shapes, role="img", aria_label=description, style=style)


def line(x1: float, y1: float, x2: float, y2: float, **attributes: object) -> Markup:
    """A straight line in a `picture`."""
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, **attributes)


def guide(x1: float, y1: float, x2: float, y2: float) -> Markup:
    """A faint line to read a picture by."""
    return line(x1, y1, x2, y2, stroke="currentColor", opacity=0.35)


def tick(x: float, y: float, text: str, anchor: str) -> Markup:
    """A label on an axis. `anchor` is "start", "middle" or "end"."""
    return element("text", text, x=x, y=y, text_anchor=anchor, font_size=10, fill="currentColor")


def bar(share: float) -> Markup:
    """A bar whose length is this share of the longest."""
    shape = element("rect", width=160 * share, height=12, fill=BLUE)
    return picture(160, 12, f"{share:.0%} of the longest bar", shape)


def whole(*parts: Markup) -> str:
    """The classes keep a notebook from reading names with $ as formulas."""
    classes = "tex2jax_ignore mathjax_ignore"
    return str(element("div", *parts, class_=classes, style="overflow-x: auto"))


def _attribute(value: object) -> str:
    return f"{round(value, 2):g}" if isinstance(value, float) else printable(str(value))
