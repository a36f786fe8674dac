"""GraphQL: each field of a schema's queries and mutations is a tool."""

from gofer.services.extensions.sources.graphql.kind import GraphQL

__all__ = ["GraphQL"]
