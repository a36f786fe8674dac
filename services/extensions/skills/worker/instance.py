"""Runs a module once, in a fresh store, and says why it failed."""

from wasmtime import Func, Memory, Store, Trap, TrapCode, WasmtimeError

from gofer.services.base.errors import GoferError
from gofer.services.extensions.skills.wire import SkillCaps, limit_error
from gofer.services.extensions.skills.worker.linker import LinkedModule
from gofer.services.extensions.skills.worker.system_calls import ModuleExit, SystemCalls

TABLES = 8


def run(linked: LinkedModule, system: SystemCalls) -> None:
    linked.system, caps, memory = system, system.caps, None
    with Store(linked.engine) as store:
        store.set_limits(caps.memory_mb << 20, caps.table_elements, instances=1, tables=TABLES)
        store.set_epoch_deadline(1)
        system.timer.start()
        try:
            exports = linked.linker.instantiate(store, linked.module).exports(store)
            memory, start = exports.get("memory"), exports["_start"]
            assert isinstance(start, Func)
            start(store)
        except (ModuleExit, Trap, WasmtimeError) as error:
            if isinstance(error, ModuleExit) and not error.status:
                return
            failure = _failure(error, system)
            # A refused `memory.grow` only returns -1, and the host is not told. An allocator that
            # doubles its memory is refused once it holds half of the limit, so a failure with more
            # than half in use is reported as a likely lack of memory.
            if isinstance(memory, Memory) and memory.data_len(store) > caps.memory_mb << 19:
                held = f"It held {memory.data_len(store) >> 20} MB, and so probably ran into its"
                message = f"{failure} {held} {_memory(caps)}."
                failure = GoferError("limit", message)
            raise failure from None
        finally:
            system.timer.stop()


def _failure(error: Exception, system: SystemCalls) -> GoferError:
    caps, code = system.caps, error.trap_code if isinstance(error, Trap) else None
    said = system.written[2][-500:].decode(errors="replace").strip()
    said = said and f" It said: {said}"
    if isinstance(error, ModuleExit):
        return GoferError("skill_failed", f"The skill exited with status {error.status}.{said}")
    if code == TrapCode.INTERRUPT:
        return limit_error(f"time limit of {caps.seconds:g} seconds")
    if code == TrapCode.STACK_OVERFLOW:
        return limit_error("stack limit")
    cause = str(error).strip().rpartition("\n")[2].strip().removeprefix("wasm trap: ")[:300]
    if isinstance(error, WasmtimeError) and "limit" in cause:
        tables = f"table limit of {TABLES} tables with {caps.table_elements:,} elements"
        return limit_error(tables if "table" in cause else _memory(caps))
    return GoferError("trap", f"The skill trapped: {cause}.{said}")


def _memory(caps: SkillCaps) -> str:
    return f"memory limit of {caps.memory_mb} MB"
