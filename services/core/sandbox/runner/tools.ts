/** The `tools` object, and the delivery of answers. */

import { advanceTo } from "./clock.ts";
import { type Program, runTool } from "./custom.ts";
import { encodeCall } from "./json.ts";
import { receive, send } from "./pipe.ts";
import { lineOf } from "./source.ts";

interface Answer {
  id: number;
  clock_ms: number;
  value: unknown;
  error: { code: string; message: string } | null;
  program: Program | null;
}

export class ToolError extends Error {
  override name = "ToolError";
  code = "";
  tool = "";
}

export const unanswered = new Map<number, (answer: Answer) => void>();
const { setImmediate } = globalThis;
let lastId = 0;
let delivering: Promise<void> | undefined;

/** Resolves after the microtasks have run and unhandled rejections have been reported. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** Waits for calls that were not awaited, and for those that their answers lead to. */
export async function settle(): Promise<void> {
  await nextTurn();
  await delivering;
}

// Reading only while a call is open lets the event loop run dry when the script is stuck.
async function deliver(): Promise<void> {
  while (unanswered.size) {
    const answer = await receive<Answer>();
    advanceTo(answer.clock_ms);
    unanswered.get(answer.id)?.(answer);
    unanswered.delete(answer.id);
    // However the pipe groups the answers, the script sees them one at a time.
    await nextTurn();
  }
  delivering = undefined;
}

function call(path: string, [argument = {}, ...extra]: unknown[]): Promise<unknown> {
  const error = new ToolError(); // Made here, where the stack has the script's line.
  return new Promise((resolve, reject) => {
    if (extra.length) throw new TypeError(`tools.${path} takes one object, with named fields.`);
    const id = ++lastId;
    send(encodeCall({ type: "call", id, path, argument, line: lineOf(error) }));
    // Taken now, since the script may change the object before the answer comes.
    const input = path.startsWith("custom.") ? encodeCall(argument as object) : "{}";
    unanswered.set(id, (answer) => {
      if (answer.program) return resolve(runTool(answer.program, input));
      if (!answer.error) return resolve(answer.value);
      error.stack = error.stack?.replace(/^.*/, () => `ToolError: ${answer.error!.message}`);
      reject(Object.assign(error, answer.error, { tool: path }));
    });
    delivering ??= deliver();
  });
}

export function tools(path: string[] = []): unknown {
  return new Proxy(() => {}, {
    get(_, key) {
      // Awaiting, printing or serializing a part of `tools` must not call anything.
      if (key === Symbol.toPrimitive || key === "toJSON") return () => ["tools", ...path].join(".");
      return typeof key === "symbol" || key === "then" ? undefined : tools([...path, key]);
    },
    apply: (_, __, values) => call(path.join("."), values),
  });
}
