"""Servers on loopback that answer under public hosts' names, through the stubs of settings.py."""

import trustme

from support.web import serving


class Internet:
    def __init__(self, folder, new_site):
        self._new_site = new_site
        self.authority = trustme.CA()
        self.authority.cert_pem.write_to_path(folder / "internet.pem")
        self.env = {"STUB_NAMES": {}, "STUB_ROUTES": {}, "SSL_CERT_FILE": str(folder / "internet.pem")}

    def secure(self, *names, certificate=None):
        return self._serve(names, 443, serving(certificate or self.authority.issue_cert(*names)))

    def plain(self, *names):
        return self._serve(names, 80, None)

    def _serve(self, names, port, tls):
        server, known = self._new_site(tls), self.env["STUB_NAMES"]
        for name in names:
            [address] = known.setdefault(name, [f"11.0.0.{len(known) + 1}"])
            self.env["STUB_ROUTES"][f"{address}:{port}"] = server.port
        return server
