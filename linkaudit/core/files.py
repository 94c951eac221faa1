"""Replacing a file so that a full disk or a crash leaves the old one."""

import errno
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


def temp_path_for(path: Path) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    return path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")


def replace_with(path: Path, new: Path) -> None:
    """The owner, the mode and extended attributes, such as an ACL, are kept."""
    if path.exists():
        with suppress(OSError, AttributeError):  # only root may, and not on Windows
            os.chown(new, path.stat().st_uid, path.stat().st_gid)
        shutil.copystat(path, new)
        os.utime(new)
    new.replace(path)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Through any symlink. An exception leaves the file as it was."""
    if path.exists() and not path.is_file():
        raise OSError(errno.EINVAL, "it is not a regular file")
    new = temp_path_for(path := path.resolve())
    try:
        with new.open("xb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        replace_with(path, new)
    finally:
        new.unlink(missing_ok=True)
