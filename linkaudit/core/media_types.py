"""Reading Content-Type as browsers do, and the uses for which they refuse a type."""

import re
from functools import lru_cache

from linkaudit.core.flags import Markup

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.I)
_MEDIA_TYPE = re.compile(r"(?:^|,)\s*([\w!#$&^.+-]+/[\w!#$&^.+-]+)(?=[;,\s]|$)")
_UNKNOWN = ("unknown/unknown", "application/unknown", "application/x-unknown-content-type")
_JAVASCRIPT = re.compile(
    r"(?:application|text)/(?:x-)?(?:ecma|java)script|text/(?:javascript1\.[0-5]|jscript|livescript)"
)
_NEVER_A_SCRIPT = ("image/", "audio/", "video/", "text/csv")
_TEXT = re.compile(r"text/(?!html).*|application/(?:.*\+)?(?:json|xml)")
# GIF, PNG, JPEG, WebP, BMP, ICO, AVIF and JPEG XL. Browsers show these whatever their type, but not SVG.
_IMAGE_SIGNATURE = re.compile(rb"GIF8|\x89PNG|\xff[\xd8\x0a]|RIFF|BM|\0\0[\1\2]\0|....(?:ftyp|JXL )", re.S)


@lru_cache(maxsize=256)
def parse_content_type(header: str) -> tuple[str | None, str | None]:
    """The last valid type, and the charset. With no type, the body decides."""
    charset, types = _CHARSET.search(header), _MEDIA_TYPE.findall(header.lower())
    return types[-1] if types and types[-1] not in _UNKNOWN else None, charset and charset[1]


@lru_cache(maxsize=256)
def refused_uses(media_type: str | None, is_nosniff: bool) -> int:
    """As `Markup` flags."""
    is_javascript = _JAVASCRIPT.fullmatch(media_type or "") is not None
    blocks_script = not is_javascript if is_nosniff else (media_type or "").startswith(_NEVER_A_SCRIPT)
    blocks_css = media_type != "text/css" and (is_nosniff or media_type is not None)
    return Markup.MODULE * (not is_javascript) | Markup.SCRIPT * blocks_script | Markup.CSS * blocks_css


def may_be_no_image(media_type: str | None, url: str) -> bool:
    if media_type == "application/octet-stream":
        return url.partition("?")[0].lower().endswith(".svg")
    return media_type is not None and media_type != "application/xhtml+xml" and _TEXT.fullmatch(media_type) is not None


def is_no_image(body: bytes) -> bool:
    """An empty response is usual for a tracking pixel."""
    return bool(body.strip()) and not _IMAGE_SIGNATURE.match(body)
