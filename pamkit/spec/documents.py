"""YAML 1.2 and JSON text to plain data and back, keeping the line of every key."""

import io
import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from pamkit.errors import SpecError
from pamkit.spec import limits
from pamkit.spec.mistakes import KeyPath, shown

_NOT_TEXT = "cannot be read as text. Save it as UTF-8."
_TOO_DEEP = f"nested too deeply: the limit is {limits.NESTING}."

# YAML 1.2's core schema. Any other plain scalar is text: `no`, `2024-01-31`, `1_000`.
_SCALARS: dict[str, Callable[[str], Any]] = {
    r"~|null|Null|NULL|": lambda text: None,
    r"true|True|TRUE|false|False|FALSE": lambda text: text.lower() == "true",
    r"[-+]?[0-9]{1,100}": int,
    r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}": lambda text: int(text, 0),
    r"[-+]?(?:\.[0-9]+|[0-9]+(?:\.[0-9]*)?)(?:[eE][-+]?[0-9]+)?": float,
    r"[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN)": lambda text: float(text.replace(".", "")),
}
_SCALAR_KINDS = re.compile("|".join(f"({pattern})" for pattern in _SCALARS))
_SCALAR_READERS = list(_SCALARS.values())
_PLAIN = re.compile(r"\w[\w ./-]*")  # text that is written without quotes


def is_json(path: Path) -> bool:
    """Whether a spec file is JSON. Any other suffix is YAML."""
    return path.suffix.lower() == ".json"


def read_bytes(path: Path) -> bytes:
    """Return a spec file's content, unless there is too much of it."""
    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise SpecError(f"cannot read {path}: {error.strerror}") from error
    if len(content) > limits.FILE_BYTES:
        raise SpecError(f"{path}: too large for a spec: the limit is {limits.FILE_BYTES:,} bytes.")
    return content


def parse_yaml(content: bytes | str, name: str) -> Any:
    """Return the one document in `content`. Errors begin with `name`."""
    return _Builder(name).build(content)


def parse_json(content: bytes, name: str) -> Any:
    """Return the JSON value in `content`. Errors begin with `name`."""

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        mapping = dict(pairs)
        if len(mapping) < len(pairs):
            parse_yaml(content, name)  # JSON is YAML, whose reader names the key and its line
            raise SpecError(f"{name}: a key is given twice.")
        return mapping

    try:
        return json.loads(content, object_pairs_hook=unique, parse_int=_scalar)
    except json.JSONDecodeError as error:
        rest = error.doc[error.pos :].partition("\n")[0].strip()
        found = shown(rest) if rest else "nothing more"
        message = f"not valid JSON: {error.msg.removesuffix(' at')}; found {found}."
        raise SpecError(f"{name}:{error.lineno}: {message}") from None
    except UnicodeDecodeError:
        raise SpecError(f"{name}: {_NOT_TEXT}") from None
    except RecursionError:
        raise SpecError(f"{name}: {_TOO_DEEP}") from None


def line_of(content: bytes, path: KeyPath) -> int:
    """Return the line of the key at `path`, or of the nearest key around it.

    The file is parsed again, so that a spec without mistakes need not keep its lines.
    """
    builder = _Builder("")
    with suppress(SpecError):  # rare JSON that YAML refuses: use the lines that were reached
        builder.build(content)
    while path and path not in builder.lines:
        path = path[:-1]
    return builder.lines.get(path, 1)


def to_yaml(data: dict[str, Any]) -> str:
    """Write a spec's data with a short level or connection on each line."""
    yaml = YAML()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 4096
    text = io.StringIO()
    yaml.dump({key: _styled(value, fold=key != "levels") for key, value in data.items()}, text)
    return text.getvalue()


def _styled(value: Any, fold: bool = True) -> Any:
    """Mark every list or mapping that fits on a line to be written on one."""
    styled: CommentedMap | CommentedSeq
    if isinstance(value, dict):
        styled = CommentedMap({key: _styled(item) for key, item in value.items()})
    elif isinstance(value, list):
        styled = CommentedSeq([_styled(item) for item in value])
        fold = fold and not any(isinstance(item, dict) for item in value)
    elif isinstance(value, str) and not (_PLAIN.fullmatch(value) and _scalar(value) == value):
        return DoubleQuotedScalarString(value)
    else:
        return value
    if fold and len(str(value)) <= 110:
        styled.fa.set_flow_style()
    return styled


def _scalar(text: str) -> Any:
    match = _SCALAR_KINDS.fullmatch(text)
    return _SCALAR_READERS[match.lastindex - 1](text) if match and match.lastindex else text


class _Builder:
    """Builds data from the parser's events, so that each limit is met as soon as it is crossed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.lines: dict[KeyPath, int] = {}
        self.events: Iterator[Any] = iter(())
        self.anchors: dict[str, tuple[Any, int]] = {}  # the value, and how many values it holds
        self.values = 0
        self.aliased = 0

    def build(self, content: bytes | str) -> Any:
        self.events = YAML(typ="safe", pure=True).parse(content)
        document = None
        try:
            for event in self.events:
                if isinstance(event, events.NodeEvent):
                    value = self._value(event, ())
                    if document is not None and value is not None:
                        raise self._error(event.start_mark, "a file holds one spec, not several.")
                    document = document if value is None else value
        except ReaderError:
            raise SpecError(f"{self.name}: {_NOT_TEXT}") from None
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except SpecError:
            raise
        except (YAMLError, AssertionError, OverflowError, ValueError) as error:
            # ruamel.yaml lets these out for an unknown %YAML version or an impossible escape.
            raise SpecError(f"{self.name}: not valid YAML: {error}") from None
        return document

    def _value(self, event: Any, path: KeyPath) -> Any:
        self.lines.setdefault(path, event.start_mark.line + 1)
        if len(path) > limits.NESTING:
            raise self._error(event.start_mark, _TOO_DEEP)
        if isinstance(event, events.AliasEvent):
            return self._alias(event)
        if event.tag is not None:
            raise self._error(event.start_mark, f"a spec has no use for the tag {event.tag}.")
        before = self.values
        self.values += 1
        if isinstance(event, events.ScalarEvent):
            value = event.value if event.style else _scalar(event.value)
        elif isinstance(event, events.SequenceStartEvent):
            value = [self._value(item, (*path, k)) for k, item in enumerate(self._entries())]
        else:
            value = self._mapping(path)
        if event.anchor:
            self.anchors[event.anchor] = value, self.values - before
        return value

    def _entries(self) -> Iterator[Any]:
        while not isinstance(event := next(self.events), events.CollectionEndEvent):
            yield event

    def _mapping(self, path: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for key in self._entries():
            if not isinstance(key, events.ScalarEvent):
                raise self._error(key.start_mark, "a key must be a plain word.")
            if key.value in mapping:
                first = self.lines[*path, key.value]
                message = f"{shown(key.value)} is given twice, first on line {first}."
                raise self._error(key.start_mark, message)
            self.lines[*path, key.value] = key.start_mark.line + 1
            mapping[key.value] = self._value(next(self.events), (*path, key.value))
        if isinstance(mapping.get("<<"), dict):
            return {**mapping.pop("<<"), **mapping}
        return mapping

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self.anchors:
            raise self._error(event.start_mark, f"*{event.anchor} has no &{event.anchor} above it.")
        value, size = self.anchors[event.anchor]
        self.values += size
        self.aliased += size
        if self.aliased > limits.ALIASED_VALUES:
            message = f"aliases repeat too many values: the limit is {limits.ALIASED_VALUES:,}."
            raise self._error(event.start_mark, message)
        return value

    def _syntax_error(self, error: MarkedYAMLError) -> SpecError:
        message = f"not valid YAML: {error.problem}"
        if "'\\t'" in message:
            message = "YAML does not allow a tab here. Use spaces"
        elif "\xa0" in (getattr(error.problem_mark, "buffer", None) or ""):
            message += ". The file has no-break spaces, which YAML does not count as spaces"
        elif error.context_mark and error.context_mark.line != error.problem_mark.line:
            message += f", {error.context} that starts on line {error.context_mark.line + 1}"
        return self._error(error.problem_mark, f"{message}.")

    def _error(self, mark: Any, message: str) -> SpecError:
        return SpecError(f"{self.name}:{mark.line + 1}: {message}")
