"""From a file to a `Page` of ink."""

from hwdemog.pages.page import Page, per_page
from hwdemog.pages.prepare import PREPARATIONS, Prepared, check_preparation, one_page, read_page
from hwdemog.pages.source import Source, find_files, find_pages, natural_order, pages_of

__all__ = [
    "PREPARATIONS",
    "Page",
    "Prepared",
    "Source",
    "check_preparation",
    "find_files",
    "find_pages",
    "natural_order",
    "one_page",
    "pages_of",
    "per_page",
    "read_page",
]
