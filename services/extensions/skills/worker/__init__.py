"""The process in which modules are compiled and run, one at a time. Only it imports `wasmtime`."""
