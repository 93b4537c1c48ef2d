"""Errors that know which key is at fault, and pydantic's errors reworded as such."""

import json
import re
import reprlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from pamkit.errors import SpecError, did_you_mean

KeyPath = tuple[str | int, ...]
AnyModel = TypeVar("AnyModel", bound=BaseModel)

_EXPECTED = {
    "bool": "true or false",
    "dict": "keys with values",
    "finite": "a finite number",
    "float": "a number",
    "int": "a whole number",
    "list": "a list",
    "model": "keys with values",
    "tuple": "a list",
}


class SpecKeyError(SpecError):
    """A mistake at one key of a spec. The spec's `Origin` turns the path into a file and line."""

    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path


def validate(model: type[AnyModel], data: Any, path: KeyPath = ()) -> AnyModel:
    """Build `model` from the data found at `path`, or raise its first mistake."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        inner_path, message = _reword(error.errors(include_url=False)[0])
        raise SpecKeyError(path + inner_path, message) from None


@contextmanager
def calling(offer: str, path: KeyPath) -> Iterator[None]:
    """Report a plugin's refusal, or its fault, as a mistake at `path`."""
    try:
        yield
    except SpecKeyError:
        raise
    except ValueError as error:
        raise SpecKeyError(path, f"{offer}: {error}") from error
    except Exception as error:
        raise SpecKeyError(path, f"{offer} failed: {type(error).__name__}: {error}") from error


def shown(value: Any) -> str:
    """Spell a value briefly, as it would stand in a spec."""
    if isinstance(value, Mapping):
        return "keys with values"
    if isinstance(value, list | tuple):
        return f"a list of {len(value)}"
    if isinstance(value, str):
        return json.dumps(value if len(value) <= 60 else value[:57] + "...", ensure_ascii=False)
    return json.dumps(value) if value is None or isinstance(value, bool) else reprlib.repr(value)


def _reword(error: ErrorDetails) -> tuple[KeyPath, str]:
    path, kind, value = error["loc"], error["type"], error["input"]
    context = error.get("ctx", {})
    if kind == "unknown_key":
        key = context["key"]
        return (*path, key), f"unknown key {shown(key)}.{_typing_hint(key) or context['hint']}"
    key = next((step for step in reversed(path) if isinstance(step, str)), "options")
    subject = f'an entry of "{key}"' if path and isinstance(path[-1], int) else f'"{key}"'
    if kind == "missing":
        return path, f"{subject} is missing."
    if kind == "value_error":
        reason = str(context["error"])
        reason = f"{subject} {reason}" if reason.startswith("must ") else reason
        return path, reason if reason.endswith((".", "?")) else f"{reason}."
    hint = ""
    if kind == "string_type":
        wanted = "must be text"
        hint = " Put it in quotes." if isinstance(value, int | float) else ""
    elif kind == "literal_error":
        wanted = "must be " + context["expected"].replace("'", '"')
        hint = did_you_mean(shown(value).strip('"'), re.findall('"(.*?)"', wanted))
    elif kind == "too_short":
        wanted = f"must list at least {context['min_length']}"
    elif kind == "too_long":
        wanted = f"must list at most {context['max_length']:,}"
    elif kind in ("greater_than_equal", "less_than_equal"):
        [(side, bound)] = context.items()
        wanted = f"must be at {'least' if side == 'ge' else 'most'} {bound:g}"
    elif expected := _EXPECTED.get(kind.partition("_")[0]):
        wanted = f"must be {expected}"
        hint = _typing_hint(value) if isinstance(value, str) else ""
    else:
        wanted = error["msg"].replace("Input should", "must")
    return path, f"{subject} {wanted}, not {shown(value)}.{hint}"


def _typing_hint(text: str) -> str:
    """Recognise what is left of `alpha: 0,1` or `{size:10}` once YAML has read it."""
    if re.fullmatch(r"[0-9][0-9,.]*", text):
        return " Write numbers without commas, as in 0.5 or 1000."
    if re.match(r"\w+[:=][^ ]", text):
        return ' Write a key as in "size: 10", with a colon and a space.'
    return ""
