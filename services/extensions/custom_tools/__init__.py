"""Custom tools, which are written in TypeScript and saved, and the packages that scripts import."""
