"""Binds a module's imports to the methods of `SystemCalls`."""

from functools import partial

from wasmtime import Caller, Engine, FuncType, Linker, Memory, Module

from gofer.services.base.errors import GoferError
from gofer.services.extensions.skills import binary
from gofer.services.extensions.skills.worker.system_calls import BAD_DESCRIPTOR, SystemCalls

WASI = "wasi_snapshot_preview1"
# Each letter is a parameter: i has 32 bits and I has 64. Every function but `proc_exit` returns 32
# bits.
PROVIDED = {
    "gofer": {"call": "iiii", "answer": "ii"},
    WASI: {
        "args_get": "ii",
        "args_sizes_get": "ii",
        "clock_res_get": "ii",
        "clock_time_get": "iIi",
        "environ_get": "ii",
        "environ_sizes_get": "ii",
        "fd_close": "i",
        "fd_fdstat_get": "ii",
        "fd_fdstat_set_flags": "ii",
        "fd_filestat_get": "ii",
        "fd_read": "iiii",
        "fd_seek": "iIii",
        "fd_write": "iiii",
        "poll_oneoff": "iiii",
        "proc_exit": "i",
        "random_get": "ii",
        "sched_yield": "",
    },
}


class LinkedModule:
    """A compiled module with its imports bound, which can be run many times."""

    system: SystemCalls  # This is replaced at the start of each run.

    def __init__(self, engine: Engine, module: Module) -> None:
        self.engine, self.module, self.linker = engine, module, Linker(engine)
        self.linker.allow_shadowing = True  # A module may import one name twice.
        for wanted in module.imports:
            source, name, kind = wanted.module, wanted.name or "", wanted.type
            if not isinstance(kind, FuncType) or not _fits(source, name, kind):
                named = f"{source}.{name}"[:100]
                raise binary.invalid(f"it imports {named}, which is not provided with that type")
            if name in PROVIDED[source]:
                bits = [64 if letter == "I" else 32 for letter in PROVIDED[source][name]]
                function = partial(self._call, name, bits)
                self.linker.define_func(source, name, kind, function, access_caller=True)
            else:  # The rest of WASI is about files and sockets, and a skill has none.
                self.linker.define_func(source, name, kind, lambda *_: BAD_DESCRIPTOR)

    def _call(self, name: str, bits: list[int], caller: Caller, *signed: int) -> int:
        memory = caller.get("memory")
        has_any = isinstance(memory, Memory) and memory.data_len(caller)
        view = memory.get_buffer_ptr(caller) if isinstance(memory, Memory) and has_any else b""
        self.system.memory = memoryview(view).cast("B")
        unsigned = (value % (1 << size) for value, size in zip(signed, bits, strict=True))
        try:
            return getattr(self.system, name)(*unsigned) or 0
        except IndexError:
            message = f"The skill trapped: it gave {name} an address outside its exported memory."
            raise GoferError("trap", message) from None


def _fits(source: str, name: str, kind: FuncType) -> bool:
    letters = "".join({"i32": "i", "i64": "I"}.get(str(one), "?") for one in kind.params)
    expected = PROVIDED.get(source, {}).get(name, letters if source == WASI else None)
    results = [] if name == "proc_exit" else ["i32"]
    return letters == expected and [str(one) for one in kind.results] == results
