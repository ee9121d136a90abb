"""The door for work directories and versions of earlier releases. Past it, all is in today's format.

A work directory of format 1 had no index, and kept its models in the cache. `upgrade` copies what must last
into an archive. It never wrote down what a model was trained on, so `adopt` enters one in the index only when
a run asks for what its key was made from.
"""

from pipelines.store.migrations.adoption import adopt
from pipelines.store.migrations.cards import languages_of, pushed_from
from pipelines.store.migrations.rulings import approved
from pipelines.store.migrations.upgrading import readable, upgrade

__all__ = ["adopt", "approved", "languages_of", "pushed_from", "readable", "upgrade"]
