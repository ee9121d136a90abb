"""Opens the work directories and versions of earlier releases. All other code sees today's format only."""

from pipelines.store.migrations.records import approved, languages_of, pushed_from
from pipelines.store.migrations.upgrading import adopt, readable, upgrade

__all__ = ["adopt", "approved", "languages_of", "pushed_from", "readable", "upgrade"]
