"""The schema: a record class and a table for each kind of row.

A change here needs a migration: see docs/contributing.md.
"""

from gofer.services.base.storage.records import metadata as metadata
from gofer.services.base.storage.tables.access import *
from gofer.services.base.storage.tables.accounts import *
from gofer.services.base.storage.tables.chat import *
from gofer.services.base.storage.tables.extensions import *
from gofer.services.base.storage.tables.schedules import *
from gofer.services.base.storage.tables.work import *
from gofer.services.base.storage.tables.workspace_files import *
