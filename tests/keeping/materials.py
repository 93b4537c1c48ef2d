"""Small corpora and specs, and a way to rewrite an archive."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

import pamkit
from pamkit.compiler.expand import preview

STORED = Path(__file__).parent / "stored"
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.yaml"))
TWO_LEVELS = ["pam", "hpam1", "hpam2", "private_public", "skip_edges", "multiple_exits", "gated"]
LEARNED = ["hdp", "hpy", "np_pam", "hlda", "ibp"]
PRESETS = {
    "lda": {"topics": 3},
    **{name: {"super_topics": 2, "sub_topics": 5} for name in TWO_LEVELS},
    **{name: {} for name in LEARNED},
}


def small(name):
    return pamkit.preset(name, **PRESETS[name])


@cache
def corpus(documents=12, labels=("a", "b", None)):
    """Three themes of eight words, and a last document that is empty. No generator is involved."""
    texts = [
        [
            f"{'xyz'[(d + (t % 7 == 0)) % 3]}{(d * d + t * t + t // 3) % 8}"
            for t in range(20 + d % 9)
        ]
        for d in range(documents - 1)
    ]
    cycled = [labels[d % len(labels)] for d in range(documents)]
    return pamkit.Corpus.from_tokens([*texts, []], labels=cycled)


def corpus_for(spec):
    """Label the corpus with the nodes of the spec's observed level, if it lists any."""
    for index, level in enumerate(spec.levels):
        if level.observed and level.nodes:
            dag = preview(spec)
            return corpus(labels=dag.names[dag.nodes_of(index)])
    return corpus()


def bytes_of(kept, folder):
    kept.save(folder / "compared")
    return (folder / "compared").read_bytes()


def unpack(path):
    with np.load(path, allow_pickle=False) as archive:
        members = dict(archive)
    return json.loads(members.pop("header.json")), members


def pack(path, header, arrays, compression=zipfile.ZIP_STORED):
    """Write a zip whose checksums are right, whatever it holds. Bytes go in as they are."""
    with zipfile.ZipFile(path, "w", compression) as archive:
        archive.writestr("header.json", header if isinstance(header, str) else json.dumps(header))
        for name, array in arrays.items():
            stream = io.BytesIO(array if isinstance(array, bytes) else b"")
            if not isinstance(array, bytes):
                np.save(stream, array)
            archive.writestr(f"{name}.npy", stream.getvalue())
    return path


def appearance(model):
    """What a model shows, none of which depends on the kernel."""
    return {
        "nodes": {
            node.id: [node.name, round(node.share, 6), *(child.id for child in node.children[:1])]
            for node in model.nodes()
        },
        "words": {topic.id: " ".join(topic.top_words(3)) for topic in model.topics},
        "first_word": model.topic_word[:, 0].round(6).tolist(),
        "first_document": model.doc_topic[0].round(6).tolist(),
    }
