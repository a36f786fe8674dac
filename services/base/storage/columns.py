"""Column types that hold the same values in SQLite and in Postgres."""

import re
from datetime import UTC, datetime

import sqlalchemy as sa


class Instant(sa.TypeDecorator[datetime]):
    """An aware time, stored as UTC."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class _AnyText(sa.TypeDecorator[str]):
    """Text for Postgres, which refuses NUL. NUL is escaped with the noncharacter U+FFFF."""

    impl = sa.Text(collation="C")
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None:
            return None
        return str(value).replace("\uffff", "\uffff1").replace("\0", "\uffff0")

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> str | None:
        if value is None or "\uffff" not in value:
            return value
        return re.sub("\uffff([01])", lambda found: "\0\uffff"[int(found[1])], value)


Text = sa.Text().with_variant(_AnyText(), "postgresql")
Integer = sa.Integer().with_variant(sa.BigInteger(), "postgresql")
