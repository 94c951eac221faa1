"""Starting another Python process."""

import os
import sys
from pathlib import Path
from typing import Any


def python_command(code: str, *arguments: str) -> dict[str, Any]:
    """Arguments for `subprocess.Popen`. The child gets our import path, which on Scrapyd has the project's egg."""
    path = os.pathsep.join(entry or str(Path.cwd()) for entry in sys.path)
    return {"args": [sys.executable, "-P", "-c", code, *arguments], "env": os.environ | {"PYTHONPATH": path}}
