"""The database. Every row has an owner, and a `Tx` reaches only its owner's rows."""

from services.storage.database import OWNER, Database, Store
from services.storage.transaction import Job, Row, Tx, new_id

__all__ = ["OWNER", "Database", "Job", "Row", "Store", "Tx", "new_id"]
