"""A real corpus without a download: the docstrings of the installed NumPy, SciPy and NetworkX.

They are read from the source files, which is several times quicker than importing the packages.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from textwrap import dedent

from pamkit.errors import CorpusError

BOILERPLATE = """
    argument arguments bool boolean callable default defaults defined dict eg example examples
    false float following function functions given ie input instance int keyword math may method
    none note np numpy nx networkx object optional output parameter parameters provided return
    returned returning returns scipy see specified str string true tuple two type use used uses
    using value values version
""".split()  # noqa: SIM905

_PACKAGES = ("numpy", "scipy", "networkx")
_NOT_LIBRARY = {"tests", "testing", "distutils", "f2py", "_lib", "_typing", "_utils", "_external"}
_MIN_WORDS, _MIN_PER_LABEL = 25, 15

_DOCUMENTED = re.compile(
    r'\n(?:    )?(?:def|class) ([A-Za-z]\w*)(?:(?!:\n).){0,2000}:\n\s*r?"""(.*?)"""', re.DOTALL
)
_HEADING = re.compile(r"^ *(\w[\w ]*)\n *-{3,} *$", re.MULTILINE)
_SKIPPED_SECTIONS = {"examples", "example", "references", "see also", "raises", "methods"}
_NOT_PROSE = re.compile(
    r"""
      ^(\ *)\.\.\ .*(?:\n(?:\1\ .*|\ *$))*      # a directive, with its indented block
    | ^\ *>>>.*(?:\n.+)*                        # a doctest, with its output
    | ^\ *[\w*,\ ]+\ :(?:\ .*)?$                # a parameter's name and type
    | :\w+:`[^`]*` | ``[^`]*`` | `[^`]*`_* | \$[^$]*\$      # mathematics and code
    | https?://\S+ | %\(\w+\)s | \\\w+ | \b\w*_\w* | \[\w+\]_
    """,
    re.MULTILINE | re.VERBOSE,
)


def prose_of(docstring: str) -> str:
    """Return a docstring's sentences, without its headings, examples, signatures and markup."""
    first, _, rest = docstring.partition("\n")
    opening, *sections = _HEADING.split(f"{first}\n{dedent(rest)}")
    bodies = [
        body
        for heading, body in zip(sections[::2], sections[1::2], strict=True)
        if heading.strip().lower() not in _SKIPPED_SECTIONS
    ]
    return " ".join(_NOT_PROSE.sub("", "\n".join([opening, *bodies])).split())


def _modules(package: str) -> Iterator[tuple[list[str], Path]]:
    """Yield the dotted name, in parts, and the source file of each module in a subpackage."""
    spec = find_spec(package)
    for root in (spec and spec.submodule_search_locations) or ():
        for folder, subfolders, files in os.walk(root):
            subfolders[:] = sorted(set(subfolders) - _NOT_LIBRARY)
            parts = Path(folder).relative_to(root).parts
            for file in sorted(files) if parts else ():
                if file.endswith(".py"):
                    yield [package, *parts, file.removesuffix(".py")], Path(folder, file)


def docstrings() -> list[tuple[str, str, str]]:
    """Return the id, label and prose of each public function, class and method that has enough."""
    found: dict[str, tuple[str, str, str]] = {}
    uses: Counter[str] = Counter()
    for package in _PACKAGES:
        for module, path in _modules(package):
            label = f"{package}.{module[1].lstrip('_')}"
            for name, docstring in _DOCUMENTED.findall(path.read_text("utf-8", "replace")):
                if (text := prose_of(docstring)).count(" ") >= _MIN_WORDS and text not in found:
                    uses[id_ := ".".join([*module, name])] += 1
                    found[text] = f"{id_}-{uses[id_]}" if uses[id_] > 1 else id_, label, text
    sizes = Counter(label for _, label, _ in found.values())
    if not (kept := [record for record in found.values() if sizes[record[1]] >= _MIN_PER_LABEL]):
        raise CorpusError("the sample needs the source files of NumPy, SciPy or NetworkX")
    return kept
