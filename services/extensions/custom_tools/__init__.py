"""What a script may import, and tools that are written in TypeScript and kept."""
