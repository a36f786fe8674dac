/**
 * Does the one job that arrives on stdin. The process has no permissions, and every file that it
 * works on is a string in the job, so no path in a tool or a package can name a file of the host.
 */

import "./bare.ts";
import { check } from "./check.ts";
import { pack } from "./pack.ts";

const { task, ...job } = await new Response(Deno.stdin.readable).json();
console.log(JSON.stringify(task === "check" ? check(job) : pack(job)));
