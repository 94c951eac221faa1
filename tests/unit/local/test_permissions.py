"""Folders that the user may not read."""

import os
import tempfile
from pathlib import Path

from linkaudit import data
from linkaudit.local.repository import Repository


def test_an_ignored_folder_need_not_be_readable():
    with tempfile.TemporaryDirectory() as name:  # only its owner may enter tmp_path
        root, user = Path(name).resolve(), os.geteuid()
        (root / "README.md").touch()
        (root / ".gitignore").write_text("volume")
        (root / "volume").mkdir(mode=0)
        root.chmod(0o755)
        data.load("markdown")
        repository = Repository(root, "https://site.test/")
        os.seteuid(user or 65534)  # root may read anything
        try:
            assert list(repository.page_urls()) == ["https://site.test/README.md"]
        finally:
            os.seteuid(user)
