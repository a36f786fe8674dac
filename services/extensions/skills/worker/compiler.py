"""Checks and compiles modules, and keeps the machine code by hash, in memory and on disk."""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from wasmtime import Config, Engine, FuncType, Module, WasmtimeError

from gofer.services.base.bounded_cache import BoundedCache
from gofer.services.extensions.skills import binary
from gofer.services.extensions.skills.worker.linker import LinkedModule

STACK_BYTES = 1 << 20
KEPT_IN_MEMORY, KEPT_ON_DISK = 16, 100


class WasmCompiler:
    def __init__(self, cache: Path) -> None:
        config = Config()
        config.epoch_interruption = True
        config.max_wasm_stack = STACK_BYTES
        # Each of these features would let a module get round the limit on memory or on time.
        config.wasm_threads = config.wasm_multi_memory = config.wasm_gc = False
        # A replay must compute the same results on any machine.
        config.wasm_relaxed_simd_deterministic = config.cranelift_nan_canonicalization = True
        self.engine, self._cache = Engine(config), cache
        self._linked: BoundedCache[str, LinkedModule] = BoundedCache(KEPT_IN_MEMORY)

    def check(self, wasm: bytes) -> None:
        try:
            Module.validate(self.engine, wasm)
        except WasmtimeError as error:
            raise binary.invalid(_brief(error)) from None
        self._link(self._compile(binary.without_function_bodies(wasm)))

    def compiled(self, digest: str, fetch: Callable[[], bytes]) -> LinkedModule:
        if digest not in self._linked:
            file = self._cache / f"{digest}.cwasm"
            if not (module := self._read(file)):
                module = self._compile(fetch())
                with suppress(OSError):  # If the disk is full, the next start is only slower.
                    self._write(file, module)
            self._linked[digest] = self._link(module)
        return self._linked[digest]

    def _compile(self, wasm: bytes) -> Module:
        try:
            return Module(self.engine, wasm)
        except WasmtimeError as error:
            raise binary.invalid(_brief(error)) from None

    def _link(self, module: Module) -> LinkedModule:
        start = next((one.type for one in module.exports if one.name == "_start"), None)
        if not isinstance(start, FuncType) or start.params or start.results:
            raise binary.invalid("it exports no `_start` function, so it is not a WASI command")
        return LinkedModule(self.engine, module)

    def _read(self, file: Path) -> Module | None:
        """Returns None if the file is missing, damaged or from another version of `wasmtime`."""
        with suppress(OSError, WasmtimeError):
            kept = file.read_bytes()
            if hashlib.sha256(code := kept[32:]).digest() == kept[:32]:
                file.touch()
                return Module.deserialize(self.engine, code)
        return None

    def _write(self, file: Path, module: Module) -> None:
        self._cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        code, partial = module.serialize(), file.with_suffix(f".{os.getpid()}")
        partial.write_bytes(hashlib.sha256(code).digest() + code)
        partial.replace(file)
        for old in sorted(self._cache.iterdir(), key=os.path.getmtime)[:-KEPT_ON_DISK]:
            old.unlink()


def _brief(error: WasmtimeError) -> str:
    return " ".join(str(error).split())[:300]
