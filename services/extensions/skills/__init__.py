"""Wasm skills: WASI modules that take JSON and give JSON."""
