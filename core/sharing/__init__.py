"""This package takes a run to other people: as a bundle, as a report, or as the text of a pull request."""

from core.sharing.bundles import export_bundle, import_bundle
from core.sharing.report import html_report

__all__ = ["export_bundle", "html_report", "import_bundle"]
