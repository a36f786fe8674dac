import type { Source } from "../../types/tools.ts";

/** Several sources may share a name, so every request names the row by its id too. */
export function pathOf({ id, name, origin }: Source, scope: string, action = ""): string {
  const query = new URLSearchParams({ id, scope, origin: origin ?? "" });
  return `/sources/${encodeURIComponent(name)}${action}?${query}`;
}
