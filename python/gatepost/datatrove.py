"""A filter step for datatrove pipelines."""

from __future__ import annotations

import dataclasses
import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from datatrove.pipeline.filters.base_filter import BaseFilter

from ._filter import CorpusFilter
from ._types import Path

if TYPE_CHECKING:
    from datatrove.data import Document
    from datatrove.pipeline.writers.disk_base import DiskWriter

__all__ = ["RobotsFilter"]


class RobotsFilter(BaseFilter):
    """Keeps the documents that `gatepost.CorpusFilter` passes, and counts the others by reason.

    `url_key` and `date_key` name keys of a document's metadata. With `annotate`, every document is
    kept, and has its decision in `metadata["gatepost"]`.
    """

    name = "robots.txt"

    def __init__(
        self,
        db: Path | Sequence[Path],
        agents: str | Sequence[str],
        *,
        purpose: Literal["train-ai", "ai-use", "search"] | None = None,
        unknown: Literal["keep", "drop"] = "keep",
        as_of: str | datetime.date | None = None,
        url_key: str = "url",
        date_key: str | None = None,
        annotate: bool = False,
        exclusion_writer: DiskWriter | None = None,
    ) -> None:
        super().__init__(exclusion_writer)  # type: ignore[arg-type]
        self.corpus_filter = CorpusFilter(db, agents, purpose=purpose, unknown=unknown, as_of=as_of)
        self.url_key, self.date_key, self.annotate = url_key, date_key, annotate

    def filter(self, doc: Document) -> bool | tuple[bool, str]:
        date = None if self.date_key is None else str(doc.metadata.get(self.date_key))
        decided = self.corpus_filter.decide(str(doc.metadata.get(self.url_key, "")), date)
        if self.annotate:
            fields = dataclasses.asdict(decided)
            doc.metadata["gatepost"] = {key: fields[key] for key in fields if key != "passes"}
        if not (decided.passes or self.annotate):
            return False, decided.reason
        if decided.decision == "unknown":
            self.stat_update(f"unknown_{decided.reason}")
        return True
