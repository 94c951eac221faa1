"""Debian's DokuWiki, audited with default settings, logged out and through its login form."""

import shutil
import subprocess

import pytest
from support.programs import folder, is_listening, program, write_files
from support.web import free_port, wait_until

PAGES = {
    "start.txt": "====== Allotments ======\n[[plots]] [[private:rota]]",
    "plots.txt": "====== Plots ======\n[[waiting_list]] [[start#nowhere]] [[start#allotments]] {{map.pdf}}",
    "private/rota.txt": "====== Rota ======\n[[private:keys]]",
}
PUBLIC = {"/doku.php?id=waiting_list", "/doku.php?id=start#nowhere", "/lib/exe/fetch.php?media=map.pdf"}


@pytest.fixture
def wiki(tmp_path):
    php, root, port = program("php"), tmp_path / "wiki", free_port()
    for source, name in (("/usr/share/dokuwiki", ""), ("/etc/dokuwiki", "conf"), ("/var/lib/dokuwiki/data", "data")):
        shutil.copytree(folder(source), root / name, ignore=shutil.ignore_patterns("preload.php"), dirs_exist_ok=True)
    digest = subprocess.check_output([php, "-r", "echo password_hash('s3cret', PASSWORD_BCRYPT);"], text=True)
    settings = {"useacl": 1, "superuser": "ann", "savedir": root / "data", "updatecheck": 0, "dnslookups": 0}
    files = {
        "conf/local.php": "<?php " + "".join(f"$conf['{name}'] = '{value}';" for name, value in settings.items()),
        "conf/acl.auth.php": "* @ALL 1\nprivate:* @ALL 0\n",
        "conf/users.auth.php": f"ann:{digest}:Ann:ann@example.org:user\n",
    }
    write_files(root, files | {f"data/pages/{name}": text for name, text in PAGES.items()})
    with (tmp_path / "php.log").open("w") as log:
        server = subprocess.Popen([php, "-S", f"127.0.0.1:{port}", "-t", root], stdout=log, stderr=log)
    try:
        wait_until(lambda: is_listening(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def test_its_dead_links_are_found_once_and_nothing_changes(wiki, audit):
    def contents():
        paths = (
            path for name in ("pages", "attic", "locks") for path in (audit.folder / "wiki/data" / name).rglob("*")
        )
        return {path: path.is_file() and path.read_bytes() for path in paths}

    def broken(run):
        return sorted(run.short(row["target_url"]) for row in run.rows if row["verdict"] == "broken")

    audit.origin, before = wiki, contents()
    assert broken(audit(skip_external=True)) == sorted(PUBLIC)
    (audit.folder / "linkaudit.toml").write_text(
        '[login]\nurl = "/doku.php?do=login"\nfields = {u = "ann", p = "${PW}"}'
    )
    assert broken(audit(skip_external=True, env={"PW": "s3cret"})) == sorted({*PUBLIC, "/doku.php?id=private:keys"})
    assert contents() == before
    assert (audit.folder / "php.log").read_text().count("Accepted") < 400
