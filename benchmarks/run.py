"""Time pamkit on a corpus, and print Markdown tables. Run it with nothing else running."""

import argparse
from pathlib import Path

import llvmlite.binding
import scale
import stages

import pamkit
import sampling

USUAL = [sampling.peers, sampling.shapes, sampling.threads, stages.stages, stages.transform]
EXTRA = [stages.reading, stages.whole, stages.hierarchy, scale.memory, scale.cluster]
PARTS = {part.__name__: part for part in USUAL + EXTRA}


def main():
    listing = "\n".join(f"  {name}: {part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog=f"parts:\n{listing}",
        formatter_class=argparse.RawTextHelpFormatter,
    )
    parser.add_argument("corpus", type=Path)
    parser.add_argument(
        "--parts", nargs="+", choices=PARTS, default=[part.__name__ for part in USUAL]
    )
    parser.add_argument("--blocks", type=int, default=10, help="timed blocks of ten sweeps")
    parser.add_argument("--match", default="", help="a regular expression for the peers' rows")
    parser.add_argument("--old-tomotopy", metavar="PYTHON", help="one with tomotopy 0.13, for hLDA")
    parser.add_argument("--size", type=int, nargs=2, default=(10, 20), help="for hierarchy")
    parser.add_argument("--seeds", type=int, default=3, help="for hierarchy")
    parser.add_argument("--sweeps", type=int, default=1000, help="for whole")
    arguments = parser.parse_args()

    corpus, features = (
        pamkit.Corpus.read(arguments.corpus),
        llvmlite.binding.get_host_cpu_features(),
    )
    vectors = [name for name in ("avx2", "avx512f", "neon") if features.get(name)]
    print(f"{corpus} on {llvmlite.binding.get_host_cpu_name()} with {', '.join(vectors)}")
    for name in arguments.parts:
        PARTS[name](corpus, arguments)


if __name__ == "__main__":
    main()
