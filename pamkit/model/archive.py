"""The container of saved models and checkpoints: a zip of one JSON header and NumPy arrays."""

import json
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from pamkit.arrays import Array
from pamkit.files import PathLike, atomic

FORMAT = 1


def write(
    path: PathLike, kind: str, header: Mapping[str, Any], arrays: Mapping[str, Array]
) -> None:
    with atomic(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        text = json.dumps({"kind": kind, "format": FORMAT, **header})
        archive.writestr(zipfile.ZipInfo("header.json"), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)
