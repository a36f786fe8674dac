/** Removes what Deno allows without any permission. Its permissions are the first defence. */

import { registerHooks } from "node:module";
import { refuseImport } from "./modules.ts";

const USE_TOOLS = "A script has no permission for anything outside itself: use `tools`.";

const GLOBALS = [
  ...["localStorage", "sessionStorage", "caches", "Worker", "BroadcastChannel", "navigator"],
  ...["process", "nodeBootstrap", "prompt", "alert", "confirm"],
];
const DENO = [
  "internal",
  "kill",
  "addSignalListener",
  "stdin",
  "telemetry",
  "test",
  "bench",
  "lint",
];

export function lockDown(): void {
  registerHooks({ resolve: refuseImport }); // An allowed import never gets to Deno's loader.
  for (const name of GLOBALS) Reflect.deleteProperty(globalThis, name);
  for (const key of [...DENO, ...Object.getOwnPropertySymbols(Deno)]) {
    Reflect.deleteProperty(Deno, key);
  }

  // The error is reworded as it is created, since a script may catch the error and print it.
  Object.setPrototypeOf(
    Deno.errors.NotCapable,
    class extends Error {
      constructor(message = "") {
        super(`${message.replace(/[,.] (run again with|specify the) .*/is, "")}. ${USE_TOOLS}`);
      }
    },
  );
}

/** Advice for an error that comes from reaching for something that was taken away. */
export function adviceFor(error: Error): string {
  const missing = /^(\w+) is not defined$/.exec(error.message)?.[1];
  return missing && GLOBALS.includes(missing) ? `. ${USE_TOOLS}` : "";
}
