from dataclasses import replace

from linkaudit.checks.context import MergeBase
from linkaudit.core.flags import Markup
from linkaudit.crawl.queue.link_resolver import LinkResolver, every_page


def test_a_link_loses_its_token_before_it_is_compared_with_the_merge_base_and_stored(parts):
    crawl = parts()
    page = crawl.targets.get(crawl.require("/").id)
    redacted = "https://other.test/logout?token=~redacted~"
    crawl.context = replace(crawl.context, merge_base=MergeBase({page.url: {redacted: []}}, {}))
    document = crawl.page("https://other.test/logout?token=abcdef0123456789abcdef0123456789").document
    (ref,) = LinkResolver(crawl).resolve(page, document, every_page, 1)
    assert [link.href for link in document.links] == [redacted]
    assert not crawl.targets.get(ref).need & Markup.ADDED
