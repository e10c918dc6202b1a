"""Modules that have moved since a release. Their old import paths go on working."""

import importlib
import sys
from collections.abc import Sequence
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

# Both are inside `experiences`.
NEW_NAMES = {
    "atomic": "lib.atomic",
    "code_pages": "lib.textfiles",
    "logs": "lib.logs",
    "services.backups": "services.operations.backups",
    "services.benefit": "services.feedback.alarms",
    "services.changes": "services.desk.changes",
    "services.doctor": "services.operations.doctor",
    "services.drafting": "services.desk.drafting",
    "services.erased": "services.intake.tombstones",
    "services.erasing": "services.intake.erasing",
    "services.feedback.reach": "services.feedback.usage",
    "services.files": "services.intake.files",
    "services.finding": "services.retrieval.library_search",
    "services.folding": "services.desk.folding",
    "services.health": "services.operations.health",
    "services.indexing": "services.retrieval.approved_index",
    "services.ingest": "services.intake.ingest",
    "services.matching": "services.retrieval.matching",
    "services.metrics": "services.operations.metrics",
    "services.neighbours": "services.retrieval.review_index",
    "services.outages": "services.operations.outages",
    "services.outcomes": "services.feedback.outcomes",
    "services.overview": "services.operations.overview",
    "services.pgvector": "services.retrieval.pgvector",
    "services.queue": "services.desk.queue",
    "services.recall": "services.feedback.recall",
    "services.retention": "services.intake.retention",
    "services.review": "services.desk.review",
    "services.runs": "services.retrieval.runs",
    "services.saving": "services.desk.save_policy",
    "services.serving": "services.retrieval.serving",
    "services.status": "services.operations.status",
    "services.transfer": "services.desk.transfer",
    "services.ufo_store": "services.retrieval.ufo_store",
    "services.vectors": "services.retrieval.vectors",
    "services.wheel": "services.operations.wheel",
    "services.wordings": "services.desk.wordings",
    "settings_files": "lib.settings_files",
    "statistics": "lib.statistics",
    "textfiles": "lib.textfiles",
    "ufo.settings": "ufo_config",
    "views.filters": "templatetags.filters",
    "yamltext": "lib.yamltext",
}


def new_name(name: str) -> str | None:
    """Also for a module inside a package that has moved."""
    for old, new in NEW_NAMES.items():
        if f"{name}.".startswith(f"experiences.{old}."):
            return name.replace(old, new, 1)
    return None


class OldPaths(MetaPathFinder, Loader):
    """An old path gives the very same module as the new one, so the two share their state."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        new = new_name(name) if name.startswith("experiences.") else None
        return ModuleSpec(name, self, loader_state=new) if new else None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        sys.modules[module.__name__] = importlib.import_module(module.__spec__.loader_state)
