// Writes gofer.d.ts from a running Gofer, with the routes of its plugins.

import openapiTS, { astToString } from "openapi-typescript";
import { baseUrl, headers } from "./settings.ts";

const answer = await fetch(`${baseUrl}/api/v1/openapi.json`, { headers });
if (!answer.ok) throw new Error(await answer.text());
const types = await openapiTS(await answer.json(), { defaultNonNullable: false });
await Deno.writeTextFile("gofer.d.ts", astToString(types));
