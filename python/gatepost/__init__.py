"""What does this site tell automated clients, and is that answer real?

>>> import gatepost
>>> robots = gatepost.Robots.parse("User-agent: *\\nDisallow: /cart")
>>> robots.is_allowed("MyBot", "https://example.com/cart/1")
False
"""

from . import _pdf
from ._check import FileSummary, Finding, LinkCounts, Report, Signal, UseSummary, check, check_async
from ._client import Client, crawl, crawl_async, fetch, fetch_async, search, search_async
from ._convert import Markdown, to_markdown
from ._crawl import CrawledPage, CrawlFile, CrawlSummary, Skipped, WrittenFolder
from ._errors import Error, InvalidArgument, NetworkError, Refused, StatusError, TooSoon, Unreadable
from ._fetch import Page
from ._filter import Amount, CorpusFilter, FilterDecision, FilterSummary, HostCounts, list_hosts
from ._llms import Departure, Link, LlmsTxt, Section, parse_llms_file
from ._native import __version__
from ._robots import Decision, Group, RequestRate, Robots, Rule, Som, Stance, Statement
from ._search import Passage, Searched, SearchResults
from ._verdict import Verdict, classify

__all__ = [
    "Amount",
    "Client",
    "CorpusFilter",
    "CrawlFile",
    "CrawlSummary",
    "CrawledPage",
    "Decision",
    "Departure",
    "Error",
    "FileSummary",
    "FilterDecision",
    "FilterSummary",
    "Finding",
    "Group",
    "HostCounts",
    "InvalidArgument",
    "Link",
    "LinkCounts",
    "LlmsTxt",
    "Markdown",
    "NetworkError",
    "Page",
    "Passage",
    "Refused",
    "Report",
    "RequestRate",
    "Robots",
    "Rule",
    "SearchResults",
    "Searched",
    "Section",
    "Signal",
    "Skipped",
    "Som",
    "Stance",
    "Statement",
    "StatusError",
    "TooSoon",
    "Unreadable",
    "UseSummary",
    "Verdict",
    "WrittenFolder",
    "__version__",
    "check",
    "check_async",
    "classify",
    "crawl",
    "crawl_async",
    "fetch",
    "fetch_async",
    "list_hosts",
    "parse_llms_file",
    "search",
    "search_async",
    "to_markdown",
]

# Pickles and tracebacks name the package, so that the private modules can be moved.
for _name in __all__:
    if isinstance(_class := globals()[_name], type):
        _class.__module__ = __name__

_pdf.use_worker_process()
