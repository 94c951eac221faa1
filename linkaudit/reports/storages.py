"""Feed storages that write to a temporary file first, so that a failed write loses no report."""

import contextlib
import os
import secrets
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage, S3FeedStorage, StdoutFeedStorage
from scrapy.utils.defer import deferred_from_coro

from linkaudit.core.errors import LinkauditError
from linkaudit.core.interrupts import in_daemon_thread, unless_interrupted
from linkaudit.reports.ci_commands import CommandFreeReport, in_github_actions

_UPLOAD_SECONDS = 60
_SLOWEST_BYTES_PER_SECOND = 50_000


def is_stream(path: Path) -> bool:
    return path.exists() and (not path.is_file() or path.parts[:2] == ("/", "dev"))


class StdoutStorage(StdoutFeedStorage):
    def __init__(self, uri: str, *, feed_options: dict[str, Any]) -> None:
        super().__init__(uri, feed_options=feed_options)
        self._options = feed_options

    def open(self, spider: Spider) -> IO[bytes]:
        file, format_name = super().open(spider), self._options["format"]
        is_binary = format_name in ("marshal", "pickle") or "postprocessing" in self._options
        return cast(IO[bytes], CommandFreeReport(file, format_name)) if in_github_actions() and not is_binary else file

    def store(self, file: IO[bytes]) -> None:
        file.flush()  # so that a failure comes while it can still set the exit status


class TempFileStorage:
    _temp_path: Path | None = None

    def discard(self) -> None:
        if self._temp_path:
            self._temp_path.unlink(missing_ok=True)


class FileStorage(TempFileStorage, FileFeedStorage):
    """Replaces the old report atomically, once the new one is complete."""

    def open(self, spider: Spider) -> IO[bytes]:
        if self.write_mode != "wb" or is_stream(Path(self.path)):
            return super().open(spider)
        path = Path(self.path).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._temp_path = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
        return self._temp_path.open("wb")

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._temp_path:
            path = Path(self.path).resolve()
            if path.exists():
                shutil.copymode(path, self._temp_path)
            self._temp_path.replace(path)


class S3Storage(TempFileStorage, S3FeedStorage):
    """Keeps the report in a local file if the upload fails."""

    def open(self, spider: Spider) -> IO[bytes]:
        name = self.keyname.rpartition("/")[2][-100:]
        handle, path = tempfile.mkstemp(f"-{name}", "undelivered-", spider.settings["FEED_TEMPDIR"])
        self._temp_path = Path(path)
        return os.fdopen(handle, "w+b")

    def store(self, file: IO[bytes]) -> Any:
        file.close()
        return deferred_from_coro(self._store())

    def _upload(self, path: Path) -> None:
        acl = {"ACL": self.acl} if self.acl else {}
        with path.open("rb") as file:  # upload_file would use threads that Python waits for at exit
            self.s3_client.put_object(Bucket=self.bucketname, Key=self.keyname, Body=file, **acl)

    async def _store(self) -> None:
        assert self._temp_path is not None
        kept, self._temp_path = self._temp_path, None
        seconds = _UPLOAD_SECONDS + kept.stat().st_size / _SLOWEST_BYTES_PER_SECOND
        try:
            await unless_interrupted(in_daemon_thread(partial(self._upload, kept)), seconds)
        except Exception as error:
            with contextlib.suppress(OSError):  # it then stays among the temporary files
                kept = Path(shutil.move(kept, Path.cwd()))
            raise LinkauditError(f"{str(error).rstrip('.')}; the report is kept in {kept}") from error
        kept.unlink()
