import { signal } from "@preact/signals";
import { api, sentence } from "./api.ts";

/** The latest answer to a GET. A failed load keeps the old data and sets `error`. */
export function resource<T>(path: string) {
  const data = signal<T | null>(null);
  const error = signal("");
  let asked = 0;
  let shown = 0;

  async function load() {
    const ticket = ++asked;
    try {
      const answer = await api<T>("GET", path);
      // Answers can overtake each other.
      if (ticket < shown) return;
      shown = ticket;
      data.value = answer;
      error.value = "";
    } catch (failure) {
      if (ticket === asked) error.value = sentence(failure);
    }
  }

  return { data, error, load };
}
