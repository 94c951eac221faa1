import shutil
import sqlite3
from contextlib import closing

from support.running import ROOT

from linkaudit.store import Database


def tables(connection):
    query = "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name NOT GLOB 'sqlite*'"
    found = {}
    for table, column in connection.execute(query):
        found.setdefault(table, []).append(column)
    return found


def test_the_migration_keeps_every_value_and_gives_the_current_schema(tmp_path):
    old = shutil.copy(ROOT / "tests/support/fixtures/format-1.db", tmp_path)
    with closing(sqlite3.connect(old)) as connection:
        queries = [f"SELECT {', '.join(columns)} FROM {table}" for table, columns in tables(connection).items()]
        before = [set(connection.execute(query)) for query in queries]
    with Database(str(old)) as migrated, Database() as new:
        assert [set(migrated.connection.execute(query)) for query in queries] == before
        assert tables(migrated.connection) == tables(new.connection)
