"""Scrapyd reports no exit status, so `schedule` reads each outcome from the job's log.

By default Scrapyd deletes all but five logs in a spider's folder, even those of running jobs. It serves the folders
beside that one too, and leaves them alone.
"""

import time
from contextlib import suppress
from pathlib import Path

KEEP_LOG = "LINKAUDIT_KEEP_LOG"  # a setting, which `schedule` turns on
FOLDER = "scheduled"
_KEPT_SECONDS = 7 * 86400


def kept_log(usual: Path) -> Path:
    """Where to log instead. Scrapyd's own pages find the same file under its usual name."""
    kept = usual.parent.with_name(FOLDER) / usual.name
    kept.parent.mkdir(exist_ok=True)
    for old in kept.parent.glob("*.log"):
        with suppress(FileNotFoundError):  # other jobs do this too
            if old.stat().st_mtime < time.time() - _KEPT_SECONDS:
                old.unlink()
    kept.touch()
    with suppress(OSError):  # not every file system has hard links
        usual.hardlink_to(kept)
    return kept
