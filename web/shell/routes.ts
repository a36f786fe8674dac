import { computed, type ReadonlySignal } from "@preact/signals";
import type { ComponentType } from "preact";
import { Activity } from "../pages/Activity.tsx";
import { Memory } from "../pages/Memory.tsx";
import { Approvals } from "../pages/Approvals.tsx";
import { Connections } from "../pages/Connections.tsx";
import { Chat } from "../pages/Chat.tsx";
import { People } from "../pages/People.tsx";
import { Reminders } from "../pages/Reminders.tsx";
import { Settings } from "../pages/Settings.tsx";
import { Tools } from "../pages/Tools.tsx";
import { place } from "../state/address.ts";
import { unread } from "../state/conversation.ts";
import { openCards } from "../state/server.ts";
import type { ServerStatus } from "../types/openapi.d.ts";
import type { IconName } from "../ui/Icon.tsx";
import { pluginRoutes } from "./plugins.tsx";

export interface Route {
  hash: string;
  title: string;
  icon: IconName;
  View: ComponentType<{ status: ServerStatus }>;
  /** How many things wait there for the person. */
  badge?: ReadonlySignal<number>;
  /** A page with no entry in the navigation highlights the entry with this hash instead. */
  under?: string;
}

const waiting = computed(() => openCards.value.length);

/** The pages, in the order of the navigation. The first is also shown for an unknown address. */
const OWN: Route[] = [
  { hash: "#/", title: "Chat", icon: "chat", View: Chat, badge: unread },
  { hash: "#/approvals", title: "Approvals", icon: "check", View: Approvals, badge: waiting },
  { hash: "#/reminders", title: "Reminders", icon: "bell", View: Reminders },
  { hash: "#/memory", title: "Memory", icon: "book", View: Memory },
  { hash: "#/activity", title: "Activity", icon: "chart", View: Activity },
  { hash: "#/connections", title: "Connections", icon: "plug", View: Connections },
  { hash: "#/settings", title: "Settings", icon: "settings", View: Settings },
  { hash: "#/tools", title: "Tools", icon: "plug", View: Tools, under: "#/connections" },
  { hash: "#/people", title: "People", icon: "settings", View: People, under: "#/settings" },
];

export const routes = computed(() => [...OWN, ...pluginRoutes.value]);
export const route = computed(() => routes.value.find((one) => one.hash === place.value) ?? OWN[0]);
