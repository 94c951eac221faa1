"""Programs and files from outside Python. A test that lacks one is skipped, except in CI, which installs them all."""

import contextlib
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from support.web import free_port, wait_until


def required(what, found):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}; see .ci/run")
    return found


def program(name):
    return required(name, shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin"))


def folder(path):
    return required(path, Path(path).is_dir() and Path(path))


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def nginx(work, root, rules="", listen=""):
    """Yields the origin of an nginx that serves `root` with those lines in its server block and `listen` parameters."""
    port = free_port()
    scratch = " ".join(f"{name}_temp_path {work};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    types = "types { text/html html htm php; text/css css; text/xml xml; } default_type application/octet-stream;"
    config = work / f"nginx-{port}.conf"
    config.write_text(
        f"daemon off; master_process off; pid {work}/{port}.pid; error_log stderr crit; events {{}}\n"
        f"http {{ access_log off; {scratch} {types}\n"
        f"server {{ listen 127.0.0.1:{port} {listen}; root {root};\n{rules}\n}} }}"
    )
    process = subprocess.Popen([program("nginx"), "-e", "stderr", "-c", config])
    try:
        wait_until(lambda: is_listening(port) or process.poll() is not None)
        assert process.poll() is None, "nginx refused its configuration"
        yield f"{'https' if 'ssl' in listen else 'http'}://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait()


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root
