"""Turns OpenAPI 3.0, OpenAPI 3.1 and Swagger 2 descriptions into tools."""

from gofer.services.extensions.sources.openapi.kind import OpenApiKind

__all__ = ["OpenApiKind"]
