"""What every audit does before its first request, done once in the process that the audits are forked from.

Nothing here may read the environment or the current folder, which differ for each audit.
"""

import gc
import importlib
import pkgutil
import re

from scrapy.settings import default_settings

import linkaudit
from linkaudit import data
from linkaudit.core import applications

# These run as programs, or need an extra.
_NOT_IMPORTED = ("__main__", ".browser", ".browser_requests")
_LIBRARIES = (
    *("scrapy.cmdline", "scrapy.core.downloader", "scrapy.statscollectors", "dns.resolver", "protego", "rich.console"),
    *("cryptography.fernet", "tldextract", "certifi", "support.forked"),
)
_COMPONENTS = (
    *default_settings.DOWNLOADER_MIDDLEWARES_BASE,
    *default_settings.SPIDER_MIDDLEWARES_BASE,
    *default_settings.EXTENSIONS_BASE,
)

for name in (*_LIBRARIES, *(path.rpartition(".")[0] for path in _COMPONENTS)):
    importlib.import_module(name)
for module in pkgutil.walk_packages(linkaudit.__path__, "linkaudit."):
    if not module.name.endswith(_NOT_IMPORTED):
        importlib.import_module(module.name)
applications.known()
for phrases in data.load("phrases").values():
    re.compile("|".join(phrases))  # `re` keeps it
gc.freeze()  # or each fork would copy the pages that a collection touches
