import { computed } from "@preact/signals";
import { browserZone, calendarIn } from "../lib/calendar.ts";
import { resource } from "../lib/resource.ts";
import type { Card } from "../types/cards.ts";
import type { Status } from "../types/server.ts";
import type { Connections } from "../types/tools.ts";
import type { Run } from "../types/work.ts";

export const status = resource<Status>("/status");
export const runs = resource<{ runs: Run[] }>("/runs");
export const approvals = resource<{ approvals: Card[] }>("/approvals?doubted=true");
export const connections = resource<Connections>("/connections");

export const openCards = computed(() => approvals.data.value?.approvals ?? []);

/** By the name that a `changed` event gives. */
export const resources = { status, runs, approvals, connections };

const zone = computed(() => status.data.value?.timezone ?? browserZone);
export const calendar = computed(() => calendarIn(zone.value));
