"""Feed storages that write to a temporary file first, so that a failed write loses no report."""

import codecs
import contextlib
import mimetypes
import os
import shutil
import tempfile
from functools import partial
from pathlib import Path
from typing import IO, Any, cast
from urllib.parse import quote

from scrapy import Spider
from scrapy.extensions.feedexport import FileFeedStorage, S3FeedStorage, StdoutFeedStorage

from linkaudit import data
from linkaudit.core.errors import LinkauditError
from linkaudit.core.files import replace_with, replacing, temp_path_for
from linkaudit.core.interrupts import in_daemon_thread, unless_interrupted
from linkaudit.core.text import without_keys
from linkaudit.reports.terminal.console import CommandFreeReport, in_github_actions

BOM_IF_NEEDED = "linkaudit_bom"  # a feed option
_CHECK_SECONDS = 5
_UPLOAD_SECONDS = 60
_SLOWEST_BYTES_PER_SECOND = 50_000
_ALWAYS_UTF_8 = ("html", "markdown", "md")


def is_stream(path: Path) -> bool:
    return path.exists() and (not path.is_file() or path.parts[:2] == ("/", "dev"))


def _add_bom_if_needed(path: Path) -> None:
    """Without one, Excel reads UTF-8 as a legacy code page. With one, many programs misread the first heading."""
    with path.open("rb") as file:
        if file.peek(3).startswith(codecs.BOM_UTF8) or all(map(bytes.isascii, file)):
            return
    with replacing(path) as copy, path.open("rb") as file:
        copy.write(codecs.BOM_UTF8)
        shutil.copyfileobj(file, copy)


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

    def __init__(self, *args: Any, feed_options: dict[str, Any] | None = None, **kwargs: Any) -> None:
        super().__init__(*args, feed_options=feed_options, **kwargs)  # type: ignore[call-arg]
        self._options = feed_options or {}

    def discard(self) -> None:
        if self._temp_path:
            self._temp_path.unlink(missing_ok=True)


class FileStorage(TempFileStorage, FileFeedStorage):
    """Replaces the old report atomically, once the new one is complete."""

    @property
    def url(self) -> str:
        return Path(os.path.abspath(self.path)).as_uri()  # noqa: PTH100

    def open(self, spider: Spider | None = None) -> IO[bytes]:
        if self.write_mode != "wb" or is_stream(Path(self.path)):
            return super().open(cast(Spider, spider))
        self._temp_path = temp_path_for(Path(self.path).resolve())
        return self._temp_path.open("wb")

    def store(self, file: IO[bytes]) -> None:
        file.close()
        path = Path(self.path).resolve()
        if self._options.get(BOM_IF_NEEDED) and not is_stream(Path(self.path)):
            _add_bom_if_needed(self._temp_path or path)
        if self._temp_path:
            replace_with(path, self._temp_path)


class S3Storage(TempFileStorage, S3FeedStorage):
    """Keeps the report in a local file if the upload fails."""

    @property
    def url(self) -> str:
        return f"{without_keys(self.s3_client.meta.endpoint_url).rstrip('/')}/{self.bucketname}/{quote(self.keyname)}"

    def refusal(self) -> str | None:
        """Why an upload is sure to fail. A service that is down or slow may be back by the end of the audit."""
        from botocore.exceptions import ClientError, NoCredentialsError, ParamValidationError

        refusals: dict[str, str] = data.load("s3")["refusals"]
        ask = partial(self.s3_client.list_objects_v2, Bucket=self.bucketname, MaxKeys=1)  # HeadBucket gives no code
        try:
            in_daemon_thread(ask).result(_CHECK_SECONDS)
        except ClientError as error:
            return refusals.get(error.response.get("Error", {}).get("Code"))
        except NoCredentialsError:
            return "there are no keys for S3; set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
        except Exception as error:
            return refusals["InvalidBucketName"] if isinstance(error, ParamValidationError) else None
        return None

    def open(self, spider: Spider | None = None) -> IO[bytes]:
        name = self.keyname.rpartition("/")[2][-100:]
        handle, path = tempfile.mkstemp(f"-{name}", "undelivered-", spider.settings["FEED_TEMPDIR"] if spider else None)
        self._temp_path = Path(path)
        return os.fdopen(handle, "w+b")

    def _content_type(self) -> str:
        format_name = self._options.get("format", "")
        known = None if self._options.get("postprocessing") else data.load("s3")["content_types"].get(format_name)
        if known and known.startswith("text/"):
            encoding = (format_name not in _ALWAYS_UTF_8 and self._options.get("encoding")) or "utf-8"
            return f"{known}; charset={codecs.lookup(encoding).name.removesuffix('-sig')}"
        guessed, compression = mimetypes.guess_type(self.keyname)
        is_opaque = compression or self._options.get("postprocessing")
        return known or (not is_opaque and guessed) or "application/octet-stream"

    def _put(self, path: Path) -> None:
        if self._options.get(BOM_IF_NEEDED):
            _add_bom_if_needed(path)
        headers = {"ContentType": self._content_type()} | ({"ACL": self.acl} if self.acl else {})
        with path.open("rb") as file:  # upload_file would use threads that Python waits for at exit
            self.s3_client.put_object(Bucket=self.bucketname, Key=self.keyname, Body=file, **headers)

    async def store(self, file: IO[bytes]) -> None:  # type: ignore[override]
        file.close()
        assert self._temp_path is not None
        kept, self._temp_path = self._temp_path, None
        seconds = _UPLOAD_SECONDS + kept.stat().st_size / _SLOWEST_BYTES_PER_SECOND
        try:
            await unless_interrupted(partial(self._put, kept), seconds)
        except Exception as error:
            with contextlib.suppress(OSError):  # it then stays among the temporary files
                kept = Path(shutil.move(kept, Path.cwd()))
            raise LinkauditError(f"{str(error).rstrip('.')}; the report is kept in {kept}") from error
        kept.unlink()
