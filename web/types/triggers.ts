// Reminders, tasks and scripts that run on a schedule.

import type { Usage } from "./work.ts";

/** GET /triggers gives `{triggers}`. */
export interface Trigger {
  id: string;
  kind: "reminder" | "task" | "script";
  payload: string;
  title: string | null;
  status: "active" | "paused" | "completed";
  next_trigger: string | null;
  /** The schedule in words. */
  description: string;
  /** Null for one that waits for mail. */
  start: string | null;
  rule: string | null;
  timezone: string;
  pinned: boolean;
  if_missed: "once" | "skip" | "all";
  when_mail: string | null;
  failures: number;
}

/** GET /triggers/{id}/firings gives `{firings}`, the latest first. */
export interface Firing {
  due: string;
  at: string;
  outcome: string;
  response: string | null;
  usage: Usage | null;
}

/** GET /agenda gives `{agenda}`: the coming week's firings. */
export interface AgendaItem {
  at: string;
  trigger: string;
  text: string;
}
