"""OpenAPI 3.0 and 3.1, and Swagger 2."""

from gofer.services.extensions.sources.openapi.kind import OpenApiKind

__all__ = ["OpenApiKind"]
