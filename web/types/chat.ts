// The conversation, and the events that change it.

import type { Card } from "./cards.ts";

/** One entry of GET /chat/history?before=ID&limit=N, which gives `{messages, has_more}`. */
export interface Message {
  id: number;
  role: "user" | "assistant" | "system";
  /** A note is the host's own record of a change; an error is a reply that failed. */
  kind: "message" | "reply" | "reminder" | "note" | "error" | "card" | "alert" | "file" | "view";
  /** On a note about a card that waits at another Gofer. */
  link?: string;
  /** On a reply: the addresses in it that no model made up. */
  links?: string[];
  files?: Attachment[];
  content: string;
  timestamp: string;
  /** The turn that wrote a reply or an error: see `Work`. */
  turn?: string;
  /** The agents whose results a reply reports. */
  agents?: string[];
  /** On a reminder, and on a note about one. */
  trigger?: string;
  /** On a reminder that came late: when it was due. */
  late?: string;
  /** On a note: POST /undo/{undo} takes the change back. */
  undo?: string;
  undone?: boolean;
  /** On a note that tells of trouble. */
  warning?: boolean;
  /** On an error that POST /chat/retry/{id} can try again: whether it has been. */
  retried?: boolean;
  /** On an error: its code, which is "stopped" if the person ended the turn. */
  cause?: string;
  /** Null once the card has moved further down. */
  card?: Card | null;
}

/** POST /files?name= makes one, and GET /files/{id} downloads it. */
export interface Attachment {
  id: string;
  name: string;
  type: string;
  size: number;
}

/** GET /events: the data of each named event. */
export interface Events {
  /** Sent first on every connection. `stale` means that events were missed: load everything. */
  /** The last of a stream whose sign-in or token has ended. */
  signed_out: Record<string, never>;
  hello: { stale: boolean };
  /** A new message, or a changed one with the same id. */
  message: Message;
  /**
   * The reply being written. Keep its first `offset` UTF-16 units and append `text`; an empty one
   * starts the typing indicator. `done` clears it, and comes after the stored message, if any.
   */
  typing: { offset: number; text: string; done: boolean };
  /** A list changed: load it again. */
  changed: { what: string };
}
