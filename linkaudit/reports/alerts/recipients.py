"""The addresses in `notify` and `[[owner]]`, and sending to them. An address is a secret, so nothing here shows one."""

import json
import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from logging.handlers import BufferingHandler
from urllib.parse import urlsplit

from apprise import Apprise, AppriseAsset, NotifyBase, NotifyFormat, NotifyType
from apprise.attachment.memory import AttachMemory

from linkaudit import data
from linkaudit.core import urls
from linkaudit.core.errors import UsageError
from linkaudit.options import Options
from linkaudit.options.tables import Owner
from linkaudit.options.values import with_variables

REFUSED = "the server returned"
_SERVICES = data.load("alerts")
_LOGGERS = ("apprise", "urllib3", "requests_oauthlib", "oauthlib")
# Their logs have parts of the address, so only these words are taken from them.
_CAUSE = re.compile(
    r"error=(?P<status>[1-5]\d\d)\b|\((?P<reply>[45]\d\d), b['\"]|was refused: (?P<refusal>[45]\d\d)"
    r"|connection (?:refused|reset|unexpectedly closed)|timed out|certificate verify failed|wrong version number"
    r"|name or service not known|failure in name resolution|network is unreachable|\w+ extension not supported",
    re.I,
)
_EXAMPLES = "write one such as mailtos://user:password@host?to=name@example.org, or a webhook's https address"


@dataclass
class Recipient:
    name: str
    owners: list[Owner]  # none for the main address
    service: NotifyBase = field(repr=False)
    address: str = field(repr=False)  # identifies it from one audit to the next

    @property
    def takes_page(self) -> bool:
        return type(self.service).__name__ in _SERVICES["mail"]

    def has_room_for(self, title: str, body: str) -> bool:
        """Apprise escapes Markdown, and a service may count the bytes of the JSON."""
        text = f"{title}\r\n{body}"
        if self.service.notify_format != NotifyFormat.TEXT:
            text = re.sub(r"[^\w\s]|_", r"\\\g<0>", text)
        limit = _SERVICES["bytes"].get(type(self.service).__name__)
        if limit and not getattr(self.service, "use_blocks", False):  # Apprise knows the limit of Slack's blocks
            return len(json.dumps(text)) <= int(limit)
        return len(text) <= int(self.service.body_maxlen)

    def send(self, title: str, body: str, page: bytes | None = None) -> str | None:
        """Blocks, and returns why it failed."""
        # Apprise sends no charset, and text without one may be decoded as ASCII.
        media_type = "application/octet-stream"
        attach = AttachMemory(page, "link-report.html", media_type) if page else None  # type: ignore[no-untyped-call]
        with _captured_logs() as records:
            if Apprise(self.service).notify(body, title, NotifyType.FAILURE, NotifyFormat.TEXT, attach=attach):
                return None
        cause = _CAUSE.search("\n".join(record.getMessage() for record in records if record.name == "apprise"))
        if cause and cause.lastgroup:
            return f"{REFUSED} {cause[cause.lastgroup]}"
        return cause[0].lower() if cause else "the service did not accept it"


def recipients_in(options: Options) -> list[Recipient]:
    """An address that is given several times gets one message, under its first name."""
    names = {with_variables(template, "notify"): "notify" for template in options.notify}
    owners = defaultdict[str, list[Owner]](list)
    for owner in options.owner:
        for address in (with_variables(template, f"owner {owner.label}") for template in owner.notify):
            if names.setdefault(address, f"owner {owner.label}") != "notify":
                owners[address].append(owner)
    recipients, counts = [], Counter[str]()
    for address, name in names.items():
        for index, service in enumerate(_services(address, name)):
            counts[name] += 1
            numbered = name if counts[name] == 1 else f"{name} ({counts[name]})"
            recipients.append(Recipient(numbered, owners[address], service, f"{address} {index}"))
    return recipients


def _services(address: str, name: str) -> list[NotifyBase]:
    asset = AppriseAsset(app_id="linkaudit", app_desc="linkaudit", image_url_mask="", image_url_logo="")
    apprise = Apprise(asset=asset)
    with _captured_logs():
        try:
            is_valid = apprise.add(address) or (not len(apprise) and _add_webhook(apprise, address))
        except ValueError:
            is_valid = False
    if not is_valid:
        raise UsageError(f"invalid {name}: Apprise can't use the URL, which is a secret and not shown; {_EXAMPLES}")
    return list(apprise)


def _add_webhook(apprise: Apprise, address: str) -> bool:
    """Apprise would rebuild the query. A redirected POST would lose its body."""
    parts = urlsplit(address)
    if is_added := address.startswith(urls.WEB) and apprise.add(f"json{parts.scheme[4:]}://{parts.netloc}?redirect=no"):
        apprise[0].fullpath = parts._replace(scheme="", netloc="", fragment="").geturl()
    return is_added


@contextmanager
def _captured_logs() -> Iterator[list[logging.LogRecord]]:
    handler = BufferingHandler(capacity=10_000)
    before = [(logger, logger.level, logger.propagate) for logger in map(logging.getLogger, _LOGGERS)]
    for logger, _, _ in before:
        logger.addHandler(handler)
        logger.setLevel(logging.DEBUG)
        logger.propagate = False
    try:
        yield handler.buffer
    finally:
        for logger, level, propagate in before:
            logger.removeHandler(handler)
            logger.setLevel(level)
            logger.propagate = propagate
