"""The wheel."""

import os
import zipfile
from pathlib import Path


def test_it_holds_the_program_and_the_licences():
    (wheel,) = Path(os.environ["MUSTER_DIST"]).glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {Path(name).name for name in archive.namelist()}
    assert {"muster", "LICENSE", "THIRD-PARTY-NOTICES", "py.typed"} <= names
