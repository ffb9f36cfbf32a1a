"""SVG and HTML as trees of elements, in which a user's text can only ever be text."""

import re
from xml.etree.ElementTree import Element, SubElement

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def add(parent: Element, tag: str, text: str | None = None, **attributes: object) -> Element:
    """A new last child of `parent`. In the name of an attribute, an underscore is a dash, or nothing at the end."""
    element = SubElement(parent, tag)
    for name, value in attributes.items():
        element.set(name.strip("_").replace("_", "-"), str(round(value, 1) if isinstance(value, float) else value))
    element.text = text and _NOT_XML.sub("\ufffd", text)
    return element


def clipped(text: str, most: int) -> str:
    """Text of at most so many characters."""
    return text if len(text) <= most else text[: most - 1] + "…"
