/** Lines of JSON to and from the host. */

import { decode } from "./json.ts";

const { exit, stdin, stdout } = Deno;
const write = stdout.writeSync.bind(stdout);
const encoder = new TextEncoder();
const decoder = new TextDecoder();
const buffer = new Uint8Array(1 << 16);
const lines: string[] = [];
let partial = "";

/** Blocks until it is written, so that nothing is lost when the script is killed. */
export function send(json: string): void {
  const bytes = encoder.encode(`\x1e${json}\n`);
  try {
    for (let sent = 0; sent < bytes.length;) sent += write(bytes.subarray(sent));
  } catch {
    exit(1);
  }
}

export async function receive<T>(): Promise<T> {
  while (!lines.length) {
    const size = await stdin.read(buffer) ?? exit(0);
    // The host sends only ASCII, so no character spans two reads.
    const pieces = decoder.decode(buffer.subarray(0, size)).split("\n");
    pieces[0] = partial + pieces[0];
    partial = pieces.pop()!;
    lines.push(...pieces);
  }
  return decode(lines.shift()!);
}
