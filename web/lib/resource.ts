import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import type { Answer, Path } from "../types/routes.ts";
import { api, sentence } from "./api.ts";

/** The latest answer to a GET. A failed load keeps the old data and sets `error`. */
export function resource<const P extends string>(path: Path<"GET", P>) {
  const data = signal<Answer<"GET", P> | null>(null);
  const error = signal("");
  let loading: Promise<void> | null = null;
  let stale = false;

  async function fetchUntilFresh() {
    while (stale) {
      stale = false;
      try {
        data.value = await api<"GET", P>("GET", path);
        error.value = "";
      } catch (failure) {
        error.value = sentence(failure);
      }
    }
    loading = null;
  }

  /** Loads again. A burst of changes costs two requests, not one for each change. */
  function load() {
    stale = true;
    return loading ??= fetchUntilFresh();
  }

  return { data, error, load };
}

/** Counts the `changed` events for each list. A reconnection counts under "", for all lists. */
export const changes = signal<Record<string, number>>({});

export function changed(what: string) {
  changes.value = { ...changes.value, [what]: (changes.value[what] ?? 0) + 1 };
}

/** A resource that lives as long as a component, and is loaded again when `what` changes. */
export function useResource<const P extends string>(path: Path<"GET", P>, what = "") {
  const loaded = useMemo(() => resource<P>(path), [path]);
  useEffect(() => void loaded.load(), [loaded, changes.value[what], changes.value[""]]);
  return { data: loaded.data.value, error: loaded.error.value, load: loaded.load };
}
