"""Fitting users' words into a space, and keeping them as text in markup."""

import html
import json
import re
import unicodedata
from collections.abc import Sequence
from typing import Any

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NARROW, _WIDE = frozenset(" .,:;'!|/()-fijltrI"), frozenset("mwMW%@…")


def printable(text: str) -> str:
    """Spell out the characters that XML and UTF-8 cannot hold, so that ids stay distinct."""
    return _NOT_IN_XML.sub(lambda found: ascii(found[0])[1:-1], text)


def escape(text: str) -> str:
    """Return text for an element or a quoted attribute, of HTML or SVG."""
    return html.escape(printable(text))


def script_safe(json_text: str) -> str:
    """Return the same JSON with nothing that could end the script element around it."""
    return json_text.replace("<", "\\u003c")


def to_json(data: Any) -> str:
    """Return compact JSON for a script element."""
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return script_safe(text.encode(errors="replace").decode())


def percent(share: float) -> str:
    """Return a share with about two figures."""
    return f"{share:.0%}" if share >= 0.0995 else f"{share:.1%}" if share >= 0.0005 else "<0.1%"


def _ems(character: str) -> float:
    if character in _NARROW:
        return 0.3
    if character in _WIDE:
        return 0.9
    if character.isascii():
        return 0.72 if character.isupper() else 0.56
    if unicodedata.combining(character):
        return 0
    return 1.15 if unicodedata.east_asian_width(character) in "WF" else 0.66


def width_of(text: str, size: float) -> float:
    """Estimate the width of a text in Helvetica; the reader's fonts cannot be measured here."""
    return size * sum(map(_ems, text))


def shorten(text: str, width: float, size: float) -> str:
    """Return a text on one line, with an ellipsis in place of what does not fit."""
    text = " ".join(printable(text[:500]).split())
    if width_of(text, size) <= width:
        return text
    while text and width_of(f"{text}…", size) > width:
        text = text[:-1]
    return f"{text}…"


def wrap(words: Sequence[str], width: float, size: float, lines: int) -> list[str]:
    """Return up to `lines` lines of as many of the words as fit."""
    filled: list[str] = []
    for word in (shorten(word, width, size) for word in words):
        if filled and width_of(f"{filled[-1]}, {word}", size) <= width:
            filled[-1] += f", {word}"
        elif len(filled) < lines:
            filled.append(word)
        else:
            break
    return filled
