import { type Signal, signal } from "@preact/signals";

/** A signal that outlives a reload, where the browser allows storage. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const key = `gofer.${name}`;
  const value = signal(initial);
  try {
    value.value = JSON.parse(localStorage.getItem(key) ?? "null") ?? initial;
  } catch {
    // Storage is blocked or corrupt: start from the initial value.
  }
  value.subscribe((current) => {
    try {
      localStorage.setItem(key, JSON.stringify(current));
    } catch {
      // Storage is blocked or full: the value still lasts as long as the page.
    }
  });
  return value;
}
