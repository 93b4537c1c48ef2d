"""Add any stored file that is missing: `python -m keeping.make_stored`, from the tests folder.

Every later release must open these files, so one that has been released is never made again.
"""

import json

import pamkit
from keeping.materials import PRESETS, STORED, appearance, corpus, small


def store(kept, name, expected):
    if not (STORED / name).exists():
        kept.save(STORED / name)
        (STORED / f"{name}.json").write_text(json.dumps(expected) + "\n")


def main():
    for name in PRESETS:
        chain = pamkit.Chain(small(name), corpus())
        chain.sweep(60)
        model = chain.model()
        model.rename({model.nodes()[-1].id: "Last"})
        store(model, f"{name}.pamkit", appearance(model))
        if name in ("hpam1", "gated", "np_pam", "hlda", "hpy", "ibp"):
            level = model.levels[1]
            paths = {"topics": chain.token_topics().tolist(), "level": level}
            store(chain, f"{name}.checkpoint", paths | {"nodes": chain.token_nodes(level).tolist()})


if __name__ == "__main__":
    main()
