"""Arguments that several commands share."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pamkit.errors import PamkitError, SpecError, require
from pamkit.files import PathLike, check_writable

if TYPE_CHECKING:
    from pamkit.corpus import Corpus
    from pamkit.model import Model
    from pamkit.spec import Spec

CONNECT_SECONDS = 10

_FILE_FLAGS: dict[str, dict[str, Any]] = {
    "text": {"metavar": "COLUMN", "action": "append", "help": "the text; repeat to join several"},
    "label": {"metavar": "COLUMN", "help": "each document's label"},
    "id": {"metavar": "COLUMN", "help": "each document's id"},
    "format": {"help": "csv, json, excel, parquet or lines, if the extension misleads"},
    "encoding": {"help": "such as cp1252 or utf-16, if the text is not UTF-8"},
    "separator": {"metavar": "CHARACTER", "help": "what separates the cells"},
    "header": {"metavar": "ROW", "type": int, "help": "the header's row, from 1; 0 for none"},
    "sheet": {"metavar": "NAME", "help": "the sheet of a workbook"},
}
_WORD_FLAGS: dict[str, dict[str, Any]] = {
    "stop_words": {
        "metavar": "LISTS",
        "help": 'languages and files, separated by commas, or "none" (default: english)',
    },
    "extra_stop_words": {"metavar": "WORDS", "help": "more words to drop, separated by commas"},
    "min_documents": {
        "metavar": "N",
        "type": int,
        "help": "drop words in fewer documents (default: 1 to 5, by the size of the corpus)",
    },
    "max_share": {
        "metavar": "SHARE",
        "type": float,
        "help": "drop words in more than this share of the documents, such as 0.5",
    },
    "max_words": {"metavar": "N", "type": int, "help": "keep only the most frequent words"},
    "min_length": {"metavar": "N", "type": int, "help": "drop shorter words (default: 2)"},
    "lowercase": {"action": argparse.BooleanOptionalAction, "help": "fold case (default: yes)"},
}


def add_json(parser: argparse.ArgumentParser) -> None:
    """Declare `--json`."""
    parser.add_argument("--json", action="store_true", help="print JSON, for programs")


def add_quiet(parser: argparse.ArgumentParser) -> None:
    """Declare `--quiet`."""
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="no progress and no notices, only warnings"
    )


def add_model(parser: argparse.ArgumentParser) -> None:
    """Declare MODEL."""
    parser.add_argument("model", metavar="MODEL", help="a file from `pamkit fit`")


def at_least(least: int) -> Callable[[str], int]:
    """Return the type of an argument that is a whole number."""

    def whole_number(text: str) -> int:
        if not (text.isdecimal() and int(text) >= least):
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least {least}")
        return int(text)

    return whole_number


def add_sampling(parser: argparse._ActionsContainer) -> None:
    """Declare `--seed` and `--threads`."""
    parser.add_argument("--seed", metavar="N", type=at_least(0), default=0, help="(default: 0)")
    parser.add_argument(
        "--threads",
        metavar="N",
        type=at_least(1),
        help="the result is the same with any number (default: the cores, up to 16)",
    )


def check_outputs(arguments: argparse.Namespace, *outputs: PathLike | None) -> None:
    """Raise unless each output can be written, and is neither an input nor another output."""
    inputs = {name: vars(arguments).get(name) for name in ("corpus", "spec", "model")}
    paths = [Path(output) for output in outputs if output is not None]
    for number, path in enumerate(paths):
        check_writable(path)
        for name, source in inputs.items():
            if source and path.exists() and Path(source).exists() and path.samefile(source):
                raise PamkitError(f"cannot write {path}: it is the {name}. Choose another name.")
        if path.resolve() in map(Path.resolve, paths[:number]):
            raise PamkitError(f"cannot write {path}: two outputs have that name.")


def add_spec(parser: argparse.ArgumentParser) -> None:
    """Declare SPEC_OR_PRESET and `--set`, which `read_spec` reads."""
    parser.add_argument(
        "spec",
        metavar="SPEC_OR_PRESET",
        help="a YAML or JSON file, or a name from `pamkit plugins`",
    )
    parser.add_argument(
        "--set",
        dest="settings",
        metavar="KEY=VALUE",
        action="append",
        default=[],
        help="change a preset's option (sub_topics=40) or a level's key (sub.size=40); repeatable",
    )


def read_spec(arguments: argparse.Namespace) -> "Spec":
    """Return the spec that SPEC_OR_PRESET and `--set` describe. A value is written as in YAML."""
    from pamkit.spec import resolve
    from pamkit.spec.documents import parse_yaml

    settings = {}
    for setting in arguments.settings:
        key, _, value = (part.strip() for part in setting.partition("="))
        if not (key and value):
            raise SpecError(f'--set takes KEY=VALUE without spaces, not "{setting}".')
        settings[key] = parse_yaml(value, f"setting {key}")
    return resolve(arguments.spec, settings)


def add_corpus(
    parser: argparse.ArgumentParser, optional: bool = False, preprocessing: bool = True
) -> None:
    """Declare CORPUS or `--sample`, and how to read it. Without `preprocessing`, a model decides.

    `has_corpus` tells whether an `optional` one was given.
    """
    about = 'a table, JSON, lines of text, a folder of text files, or "-" for standard input'
    parser.add_argument(
        "corpus", metavar="CORPUS", nargs="?", help=f"optional: {about}" if optional else about
    )
    files = parser.add_argument_group("reading the corpus")
    files.add_argument(
        "--sample", action="store_true", help="in place of CORPUS: the built-in sample"
    )
    groups = [(files, _FILE_FLAGS)]
    if preprocessing:
        groups.append((parser.add_argument_group("choosing the words"), _WORD_FLAGS))
    for group, flags in groups:
        for name, settings in flags.items():
            group.add_argument(_flag(name), dest=f"corpus_{name}", **settings)


def _flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def has_corpus(arguments: argparse.Namespace) -> bool:
    """Whether CORPUS or `--sample` was given."""
    return arguments.corpus is not None or bool(arguments.sample)


def _corpus_options(arguments: argparse.Namespace) -> dict[str, Any]:
    """Return the keywords for reading that were given."""
    if (arguments.corpus is not None) == arguments.sample:
        both = ", not both" if arguments.sample else " for the built-in one"
        raise PamkitError(f"give a CORPUS, or --sample{both}.")
    values = {name: vars(arguments).get(f"corpus_{name}") for name in _FILE_FLAGS | _WORD_FLAGS}
    options = {name: value for name, value in values.items() if value is not None}
    if arguments.sample and options:
        raise PamkitError(f"{_flag(next(iter(options)))} does not apply to --sample.")
    return options


def shows_progress(arguments: argparse.Namespace) -> bool:
    """Whether progress is wanted: always, unless the command has `--quiet` and it was given."""
    return not vars(arguments).get("quiet")


def read_corpus(arguments: argparse.Namespace) -> "Corpus":
    """Return the corpus that `add_corpus` declared, and give its summary as a notice."""
    from pamkit.corpus import Corpus
    from pamkit.progress import notices

    options = _corpus_options(arguments)
    if arguments.sample:
        corpus = Corpus.sample()
    else:
        corpus = Corpus.read(arguments.corpus, progress=shows_progress(arguments), **options)
    notices.info(str(corpus.summary))
    return corpus


def batches_for(
    model: "Model", arguments: argparse.Namespace, size: int | None
) -> Iterator["Corpus"]:
    """Yield the corpus in a model's vocabulary, `size` documents at a time, and then sum it up."""
    from dataclasses import replace

    from pamkit.corpus import Corpus
    from pamkit.progress import notices

    options = _corpus_options(arguments)
    if arguments.sample:
        batches = iter([model.encoder.encode(Corpus.sample())])
    else:
        options |= {"size": size, "progress": shows_progress(arguments)}
        batches = model.encoder.read_batches(arguments.corpus, **options)
    totals = dict.fromkeys(
        ["documents", "tokens", "empty_documents", "stop_tokens", "unknown_tokens"], 0
    )
    for batch in batches:
        totals = {name: total + getattr(batch.summary, name) for name, total in totals.items()}
        yield batch
    summary = replace(batch.summary, **totals)  # type: ignore[arg-type]
    notices.info(str(summary))
    if summary.unknown_share > 0.5:
        notices.warning(
            f"{summary.unknown_share:.0%} of the tokens are words that the model lacks. "
            "Is this the right column, and the right model?"
        )


def read_for(model: "Model", arguments: argparse.Namespace) -> "Corpus":
    """Return the whole corpus in a model's vocabulary, and report the share of unknown words."""
    [corpus] = batches_for(model, arguments, None)
    return corpus


@contextmanager
def connected(arguments: argparse.Namespace) -> Iterator[Any]:
    """Yield a Dask client of `--scheduler`, or None without one."""
    if arguments.scheduler is None:
        yield None
        return
    distributed = require("distributed", "--scheduler")
    try:
        client = distributed.Client(arguments.scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise PamkitError(f"cannot use the scheduler {arguments.scheduler}: {error}") from error
    with client:
        yield client
