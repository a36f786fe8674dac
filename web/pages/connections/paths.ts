import type { SourceView } from "../../types/openapi.d.ts";

/** Several sources may share a name, so every request names the row by its id too. */
export function pathOf<Action extends "" | `/${string}`>(
  { id, name, origin }: SourceView,
  scope: string,
  action: Action,
) {
  const query = new URLSearchParams({ id, scope, origin: origin ?? "" });
  return `/sources/${encodeURIComponent(name)}${action}?${query}` as const;
}
