import { batch, signal } from "@preact/signals";
import { api, sentence } from "../lib/api.ts";
import type { MessageView, ServerEvents } from "../types/openapi.d.ts";

const HISTORY = "/chat/history?limit=50";

/** The messages that are loaded, oldest first and with no gaps. */
export const messages = signal<MessageView[]>([]);
export const loaded = signal(false);
export const hasOlder = signal(false);
export const loadingOlder = signal(false);
export const latestError = signal("");
export const olderError = signal("");
export const unread = signal(0);

/** The reply being written: empty before its first word, null when there is none. */
export const typing = signal<string | null>(null);

function merge(base: MessageView[], newer: MessageView[]): MessageView[] {
  const byId = new Map([...base, ...newer].map((message) => [message.id, message]));
  return [...byId.values()].sort((a, b) => a.id - b.id);
}

/** Starts over from the latest page, keeping whatever arrives while it loads. */
export async function loadLatest() {
  const before = new Set(messages.value);
  try {
    const page = await api("GET", HISTORY);
    const oldest = page.has_more ? page.messages[0].id : -Infinity;
    const arrived = messages.value.filter((one) => !before.has(one) && one.id >= oldest);
    batch(() => {
      messages.value = merge(page.messages, arrived);
      hasOlder.value = page.has_more;
      loaded.value = true;
      latestError.value = olderError.value = "";
    });
  } catch (failure) {
    latestError.value = sentence(failure);
  }
}

export async function loadOlder() {
  if (!hasOlder.value || loadingOlder.value) return;
  const oldest = messages.value[0].id;
  loadingOlder.value = true;
  olderError.value = "";
  try {
    const page = await api("GET", `${HISTORY}&before=${oldest}`);
    // If `loadLatest` has started over meanwhile, adding this page would leave a gap.
    if (messages.value[0]?.id !== oldest) return;
    batch(() => {
      messages.value = merge(page.messages, messages.value);
      hasOlder.value = page.has_more;
    });
  } catch (failure) {
    olderError.value = sentence(failure);
  } finally {
    loadingOlder.value = false;
  }
}

export function receive(message: MessageView) {
  // A changed message that is older than the loaded pages arrives later, with its page.
  if (hasOlder.value && message.id < messages.value[0].id) return;
  const isNew = !messages.value.some(({ id }) => id === message.id);
  batch(() => {
    messages.value = merge(messages.value, [message]);
    if (isNew && message.role !== "user") unread.value++;
    // Waiting for `done` would show the reply twice for a moment.
    if (message.kind === "reply" && message.content.trim() === typing.value?.trim()) {
      typing.value = null;
    }
  });
}

export function receiveTyping({ offset, text, done }: ServerEvents["typing"]) {
  typing.value = done ? null : (typing.value ?? "").slice(0, offset) + text;
}
