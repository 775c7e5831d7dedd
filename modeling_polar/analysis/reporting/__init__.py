"""A whole chat at a glance: what is still open, who promised what, and who helps whom."""

from .summary import report, threads_of
from .types import Report

__all__ = ["Report", "report", "threads_of"]
