import { computed, signal } from "@preact/signals";

export const now = signal(Date.now());
setInterval(() => now.value = Date.now(), 1000);

/** The time to the minute, for words like "Today" that need not be redrawn every second. */
export const thisMinute = computed(() => now.value - now.value % 60_000);
