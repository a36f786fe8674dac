import { type Signal, signal } from "@preact/signals";
import { mayStore } from "./storage.ts";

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
    if (!mayStore(key)) return;
    try {
      const text = JSON.stringify(current);
      if (text === JSON.stringify(initial)) localStorage.removeItem(key);
      else localStorage.setItem(key, text);
    } catch {
      // Storage is blocked or full: the value still lasts as long as the page.
    }
  });
  return value;
}
