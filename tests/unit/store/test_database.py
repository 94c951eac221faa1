import shutil
import sqlite3
from contextlib import closing

import pytest
from support.running import ROOT

from linkaudit.store import Database, Store

CONVERTED = {"lane": "queue", "folder": "rtrim(folder, '{}')"}


def tables(connection):
    query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name NOT GLOB 'sqlite*'"
    found = {}
    for table, column in connection.execute(query):
        found.setdefault(table, []).append(column)
    return found


def values(connection, columns_by_table, converted):
    return [
        set(connection.execute(f"SELECT {', '.join(converted.get(name, name) for name in columns)} FROM {table}"))
        for table, columns in columns_by_table.items()
    ]


def test_the_migration_keeps_every_value_and_gives_the_current_schema(tmp_path):
    old = shutil.copy(ROOT / "tests/support/fixtures/format-1.db", tmp_path)
    with closing(sqlite3.connect(old)) as connection:
        old_tables = tables(connection)
        before = values(connection, old_tables, {})
    with Database(str(old)) as migrated, Database() as new:
        assert values(migrated.connection, old_tables, CONVERTED) == before
        assert tables(migrated.connection) == tables(new.connection)


@pytest.mark.parametrize(
    ("stored", "path", "place"),
    [
        ("/", "/linkaudit-87bd3bdea94a4a9c0", "/{}"),
        ("/café/", "/café/linkaudit-87bd3bdea94a4a9c0.aspx", "/café/{}.aspx"),
        ("/docs/", "/docs/linkaudit-87bd3bdea94a4a9c0/", "/docs/{}/"),
        ("/view?id={}&a=1", "/view?id=2040498863&a=1", "/view?id={0}&a=1"),
        ("/view?title={}", "/view?title=linkaudit-87bd3bdea94a4a9c0", "/view?title={}"),
    ],
)
def test_the_migration_gives_each_probe_a_place(tmp_path, stored, path, place):
    old, origin = shutil.copy(ROOT / "tests/support/fixtures/format-2.db", tmp_path), "http://site.test"
    with closing(sqlite3.connect(old)) as connection, connection:
        row = (origin + stored, origin + path, '{"is_not_of_folder":true}')
        connection.execute("INSERT INTO probes VALUES (9, ?, ?, '', 200, ?, '')", row)
    with Database(str(old)) as migrated:
        [probe] = Store(migrated, 9).probes.all()
    assert (probe.place, probe.features.is_not_default) == (origin + place, True)
