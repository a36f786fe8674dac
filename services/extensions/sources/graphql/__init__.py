"""GraphQL: each field of a schema's queries and mutations is a tool."""

from gofer.services.extensions.sources.graphql.kind import GraphQLKind

__all__ = ["GraphQLKind"]
