"""Debian's Firefox, driven by Marionette. Playwright needs a build of its own, or a later one."""

import contextlib
import json
import socket
import subprocess

from support.programs import is_listening, program
from support.web import free_port, wait_until


class Firefox:
    def __init__(self, connection):
        self._stream = connection.makefile("rwb")
        self._read()
        self.call("NewSession")

    def _read(self):
        length = b"".join(iter(lambda: self._stream.read(1) or b":", b":"))
        return json.loads(self._stream.read(int(length)))

    def call(self, command, **parameters):
        message = json.dumps([0, 0, f"WebDriver:{command}", parameters]).encode()
        self._stream.write(b"%d:%s" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._read()
        assert error is None, error
        return (result or {}).get("value")

    def evaluate(self, expression):
        return self.call("ExecuteScript", script=f"return {expression}")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({selector!r})].map(one => one.textContent)")

    def click(self, selector, times=1):
        element = self.call("FindElement", using="css selector", value=selector)
        self.evaluate(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        move = {"type": "pointerMove", "origin": element, "x": 0, "y": 0}
        clicks = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp") * times]
        self.call("PerformActions", actions=[{"type": "pointer", "id": "mouse", "actions": [move, *clicks]}])
        self.call("ReleaseActions")


@contextlib.contextmanager
def firefox(profile):
    """It can look up no host."""
    port = free_port()
    preferences = {"marionette.port": port, "network.dns.disabled": True, "network.proxy.type": 0}
    profile.mkdir(exist_ok=True)
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program("firefox-esr"), "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            wait_until(lambda: is_listening(port), 60, 0.2)
            with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
                yield Firefox(connection)
        finally:
            process.terminate()
