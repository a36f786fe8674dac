/** Sends what the script prints to the host. */

import { Console, inspectArgs } from "./internals.ts";
import { encode } from "./json.ts";
import { send } from "./pipe.ts";
import { lineOf } from "./source.ts";

const DETAIL = { depth: 10, iterableLimit: 1000, strAbbreviateSize: 100_000, breakLength: 120 };
const WARNING_LEVEL = 2;
let prints = 0;

export function format(...values: unknown[]): string {
  return inspectArgs(values, DETAIL);
}

export function replaceConsole(outputBytes: number): void {
  function print(type: "stdout" | "stderr", text: string): void {
    // A stack trace costs more than the print, so in a flood only some prints take one.
    const line = prints++ < 1000 || prints % 100 === 0 ? lineOf(new Error()) : undefined;
    send(encode({ type, text: text.slice(0, outputBytes + 1), line }));
  }

  function write(bytes: Uint8Array): number {
    print("stdout", new TextDecoder().decode(bytes));
    return bytes.length;
  }

  const log = (...values: unknown[]) => print("stdout", `${format(...values)}\n`);
  const error = (...values: unknown[]) => print("stderr", `${format(...values)}\n`);
  globalThis.console = Object.assign(
    new Console((text, level) => print(level < WARNING_LEVEL ? "stdout" : "stderr", text)),
    { log, info: log, debug: log, dir: (value: unknown) => log(value), warn: error, error },
  );
  Object.assign(Deno.stdout, {
    writeSync: write,
    write: (bytes: Uint8Array) => Promise.resolve(write(bytes)),
  });
}
