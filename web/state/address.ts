import { computed, signal } from "@preact/signals";

const hash = signal(location.hash);
addEventListener("hashchange", () => hash.value = location.hash);

export const place = computed(() => hash.value.split("?")[0]);
export const query = computed(() => new URLSearchParams(hash.value.split("?")[1]));
