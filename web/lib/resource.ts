import { signal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api, sentence } from "./api.ts";

/** The latest answer to a GET. A failed load keeps the old data and sets `error`. */
export function resource<T>(path: string) {
  const data = signal<T | null>(null);
  const error = signal("");
  let loading: Promise<void> | null = null;
  let stale = false;

  async function fetchUntilFresh() {
    while (stale) {
      stale = false;
      try {
        data.value = await api<T>("GET", path);
        error.value = "";
      } catch (failure) {
        error.value = sentence(failure);
      }
    }
    loading = null;
  }

  /** A burst of changes costs two requests, not one for each. */
  function load() {
    stale = true;
    return loading ??= fetchUntilFresh();
  }

  return { data, error, load };
}

/** Each `changed` event raises its list's count here. `hello` raises that of "". */
export const changes = signal<Record<string, number>>({});

export function changed(what: string) {
  changes.value = { ...changes.value, [what]: (changes.value[what] ?? 0) + 1 };
}

/** A resource that lives as long as a component, and is loaded again when `what` changes. */
export function useResource<T>(path: string, what = "") {
  const loaded = useMemo(() => resource<T>(path), [path]);
  useEffect(() => void loaded.load(), [loaded, changes.value[what], changes.value[""]]);
  return { data: loaded.data.value, error: loaded.error.value, load: loaded.load };
}
