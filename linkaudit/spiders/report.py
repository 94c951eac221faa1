"""`scrapy crawl report -a db=site.db`"""

from linkaudit.spiders.base import AuditSpider


class ReportSpider(AuditSpider):
    """Sends the rows of the database's last audit to the feeds again. It requests nothing."""

    name = "report"
    own_arguments = ()
    only_reports = True
