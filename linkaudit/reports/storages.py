"""Where feeds go. A write that fails costs neither the earlier report nor this one."""

import contextlib
import os
import secrets
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import IO, Any

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage, S3FeedStorage, StdoutFeedStorage
from scrapy.utils.defer import deferred_from_coro

from linkaudit.core.errors import LinkauditError
from linkaudit.core.interrupts import in_daemon_thread, unless_interrupted

_UPLOAD_SECONDS = 60
_SLOWEST_BYTES_PER_SECOND = 50_000


def is_a_stream(path: Path) -> bool:
    return path.exists() and (not path.is_file() or path.parts[:2] == ("/", "dev"))


class StdoutStorage(StdoutFeedStorage):
    def store(self, file: IO[bytes]) -> None:
        file.flush()  # so that a failure comes while it can still set the exit status


class FileStorage(FileFeedStorage):
    """Writes beside the old report, and puts the new one in its place only when it is whole."""

    _draft: Path | None = None

    def open(self, spider: Spider) -> IO[bytes]:
        if self.write_mode != "wb" or is_a_stream(Path(self.path)):
            return super().open(spider)
        path = Path(self.path).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        self._draft = path.with_name(f".{path.name[:50]}.{secrets.token_hex(4)}.part")
        return self._draft.open("wb")

    def store(self, file: IO[bytes]) -> None:
        file.close()
        if self._draft:
            path = Path(self.path).resolve()
            if path.exists():
                shutil.copymode(path, self._draft)
            self._draft.replace(path)

    def discard(self) -> None:
        if self._draft:
            self._draft.unlink(missing_ok=True)


class S3Storage(S3FeedStorage):
    """Keeps the report in a local file if the upload fails."""

    _draft: Path | None = None

    def open(self, spider: Spider) -> IO[bytes]:
        name = self.keyname.rpartition("/")[2][-100:]
        handle, path = tempfile.mkstemp(f"-{name}", "undelivered-", spider.settings["FEED_TEMPDIR"])
        self._draft = Path(path)
        return os.fdopen(handle, "w+b")

    def store(self, file: IO[bytes]) -> Any:
        file.close()
        return deferred_from_coro(self._store())

    def _upload(self, path: Path) -> None:
        with path.open("rb") as file:  # upload_file would use threads that Python waits for at exit
            self.s3_client.put_object(
                Bucket=self.bucketname, Key=self.keyname, Body=file, **({"ACL": self.acl} if self.acl else {})
            )

    async def _store(self) -> None:
        assert self._draft is not None
        kept, self._draft = self._draft, None
        seconds = _UPLOAD_SECONDS + kept.stat().st_size / _SLOWEST_BYTES_PER_SECOND
        try:
            await unless_interrupted(in_daemon_thread(partial(self._upload, kept)), seconds)
        except Exception as error:
            with contextlib.suppress(OSError):  # it then stays among the temporary files
                kept = Path(shutil.move(kept, Path.cwd()))
            raise LinkauditError(f"{str(error).rstrip('.')}; the report is kept in {kept}") from error
        kept.unlink()

    def discard(self) -> None:
        if self._draft:
            self._draft.unlink(missing_ok=True)
