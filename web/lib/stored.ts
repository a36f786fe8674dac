import { type Signal, signal } from "@preact/signals";
import { newKey } from "./keys.ts";
import { mayStore } from "./storage.ts";

const TAB_KEY = "gofer.tab";
const knownTab = quietly(() => sessionStorage.getItem(TAB_KEY));

/** The id of this tab, which stays the same after a reload. */
export const tab = knownTab ?? newKey();
quietly(() => sessionStorage.setItem(TAB_KEY, tab));

/** A signal that outlives a reload and is the same in every tab, where the browser allows that. */
export function stored<T>(name: string, initial: T): Signal<T> {
  const key = `gofer.${name}`;
  const value = signal(read(key, initial));
  let heard: T | undefined;
  value.subscribe((current) => current !== heard && write(key, current, initial));
  addEventListener("storage", (event) => {
    if (event.key === key) value.value = heard = read(key, initial);
  });
  return value;
}

/** A stored signal for this tab alone. A new tab takes over the value that another tab left. */
export function storedForTab<T>(name: string, initial: T): Signal<T> {
  const key = `gofer.${name}.${tab}`;
  const isOfAnyTab = (one: string) => `${one}.`.startsWith(`gofer.${name}.`);
  const left = !knownTab && quietly(() => Object.keys(localStorage).find(isOfAnyTab));
  const value = signal(read(left || key, initial));
  if (left) write(left, initial, initial);
  value.subscribe((current) => write(key, current, initial));
  // A new tab may have taken this tab's value while this one was still open, so write it again.
  for (const event of ["pagehide", "focus"]) {
    addEventListener(event, () => write(key, value.peek(), initial));
  }
  return value;
}

function read<T>(key: string, initial: T): T {
  return quietly(() => JSON.parse(localStorage.getItem(key) ?? "null")) ?? initial;
}

function write<T>(key: string, value: T, initial: T) {
  if (!mayStore(key)) return;
  const text = JSON.stringify(value);
  if (text === JSON.stringify(initial)) quietly(() => localStorage.removeItem(key));
  else quietly(() => localStorage.setItem(key, text));
}

/** Storage may be blocked, full or corrupt. A value then lasts as long as the page. */
function quietly<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
