"""GraphQL: each field of a schema's queries and mutations is a tool."""

from services.sources.graphql.kind import GraphQL

__all__ = ["GraphQL"]
