"""What is done about outside links once all have a result: mail, https, and looking for pages that moved."""

import asyncio
import json
from collections import defaultdict

from linkaudit.checks.controls import https_twin
from linkaudit.checks.links import LinkChecker, is_gone
from linkaudit.checks.verdicts import works
from linkaudit.core import urls
from linkaudit.core.flags import Markup, Need
from linkaudit.core.models import FetchResult, Outcome, Target
from linkaudit.crawl.outside import github
from linkaudit.crawl.part import CrawlPart
from linkaudit.crawl.scope.filters import OTHER_SCHEME
from linkaudit.store.state import NEW_ADDRESSES

_HOSTS_AT_ONCE = 48
_REQUESTS_PER_HOST = 8


class FollowUp(CrawlPart):
    def check_mail_and_try_https(self) -> None:
        """An http link that failed at once has had its twin requested already. These redirect, or are soft 404s."""
        if targets := [one for one in self.targets.under("mailto:") if one.need & Markup.LINKED]:
            self.crawl.tasks.start(self._check_mail(targets))
        for _, chain in self._failed("http://"):
            self.crawl.frontier.require_controls(https_twin(chain[0], self.site), 1)

    async def _check_mail(self, targets: list[Target]) -> None:
        from linkaudit.crawl.outside import mail  # it imports email-validator

        wanted = [one for one in targets if self.crawl.filter.refusal_by_options(one.url, one.need) == OTHER_SCHEME]
        links = {one.url: not self.crawl.filter.as_outside(one.need) for one in wanted}
        failures = await mail.failures_of(links, self.site)
        for target in wanted:
            self.crawl.frontier.set_result(target, FetchResult(failure=failures.get(target.url, OTHER_SCHEME)))

    def find_moved_pages(self) -> None:
        site = self.site
        dead = [chain for outcome, chain in self._failed("http") if is_gone(outcome) and not site.owns(chain[-1].url)]
        if chains := [chain for chain in dead if urls.last_segment(chain[0].url)]:
            self.crawl.tasks.start(self._find_new_addresses(chains))

    def _failed(self, prefix: str) -> list[tuple[Outcome, list[Target]]]:
        targets = self.targets.requested_under(prefix, outside=f"{urls.origin_of(self.site.home)}/")
        links = [one for one in targets if one.need & Markup.LINKED and one.was_requested]
        checks = map(LinkChecker(self.context, None).check, links) if links else ()
        return [(checked.outcome, chain) for checked, chain in checks if not works(checked.outcome)]

    async def _find_new_addresses(self, chains: list[list[Target]]) -> None:
        """Each chain is a dead link with its redirects. The candidates are queued, and noted in the audit's state."""
        by_site, found = defaultdict[str, dict[str, str]](dict), dict[str, str]()
        for chain in chains:
            first, end = chain[0], chain[-1]
            # A redirect to an error page or to the home page has lost the name.
            has_name = end.result and (end.result.status or 0) >= 400 and urls.last_segment(end.url)
            dead = end.url if has_name and urls.last_segment(first.url) in end.url else first.url
            by_site[github.ref_of(end.url) or urls.origin_of(end.url)][first.url] = dead
        limit = asyncio.Semaphore(_HOSTS_AT_ONCE)

        async def search(site: str, dead: dict[str, str]) -> None:
            async with limit:
                listed = await (self.crawl.github.files_at(site) if github.ref_of(site) else self._listed(site, dead))
                found.update(self._candidates(dead, listed))

        await asyncio.gather(*map(search, by_site, by_site.values()))
        self.store.state.set(NEW_ADDRESSES, json.dumps(found))
        need = Markup.VISIT | Need.CHECK_SOFT_404 | Need.ANCHORS
        self.crawl.frontier.require_controls(((url, need) for url in found.values()), 1)

    async def _listed(self, origin: str, dead: dict[str, str]) -> list[str]:
        """The host's own entries in its sitemaps. A project in a folder of a shared host has its own."""
        names = {name for url in dead.values() for name in urls.path_of(url).lower().split("/") if len(name) > 1}
        folders = sorted({origin + urls.path_of(urls.folders_above(url)[:2][-1]) for url in dead.values()})
        usual = [f"{folder}sitemap.xml" for folder in (f"{origin}/", *folders)]
        pending, seen, listed = [f"{origin}/robots.txt"], set[str](), list[str]()
        while len(seen) < _REQUESTS_PER_HOST and (url := next((one for one in pending if one not in seen), None)):
            seen.add(url)
            reply = await self.crawl.internal.follow(url, Markup.SITEMAP) if self.crawl.filter.allows(url) else None
            if reply and reply.result.failure and not reply.result.status:
                break
            for link in reply.result.document.links if reply and reply.result.document else ():
                entry = link.href if link.href.startswith(origin) else urls.resolve(link.href, url) or ""
                (pending if link.kind & Markup.SITEMAP else listed).append(entry)
            pending.sort(key=lambda one: -sum(name in one.lower() for name in names))
            pending += usual
        return [url for url in listed if url.startswith(urls.WEB) and urls.host_of(url) == urls.host_of(origin)]

    @staticmethod
    def _candidates(dead: dict[str, str], listed: list[str]) -> dict[str, str]:
        from linkaudit.suggest.pages import PageFinder  # it imports rapidfuzz

        by_path = {urls.path_and_query(url): url for url in listed}
        finder = PageFinder(by_path, map(urls.path_of, dead.values()))
        matches = {link: finder.find(urls.path_and_query(url)) for link, url in dead.items()}
        resolved = {link: urls.from_typed(by_path[match.address]) for link, match in matches.items() if match}
        return {link: url for link, url in resolved.items() if url}
