import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { Chat } from "../pages/Chat.tsx";
import { Reminders } from "../pages/Reminders.tsx";
import { Settings } from "../pages/Settings.tsx";
import { unread } from "../state/conversation.ts";
import type { Status } from "../types.ts";
import type { IconName } from "../ui/Icon.tsx";

export interface Route {
  hash: string;
  title: string;
  icon: IconName;
  View: ComponentType<{ status: Status }>;
  /** How many things wait there for the person. */
  badge?: ReadonlySignal<number>;
}

/** In the order of the navigation. The first also answers for an unknown address. */
export const ROUTES: Route[] = [
  { hash: "#/", title: "Chat", icon: "chat", View: Chat, badge: unread },
  { hash: "#/reminders", title: "Reminders", icon: "bell", View: Reminders },
  { hash: "#/settings", title: "Settings", icon: "settings", View: Settings },
];

const hash = signal(location.hash);
addEventListener("hashchange", () => hash.value = location.hash);

export const route = computed(() => ROUTES.find((one) => one.hash === hash.value) ?? ROUTES[0]);
