// What the server sends, under /api/v1. Times are ISO 8601 with an offset.

/** The body of every 4xx and 5xx. `error` is a sentence for the person. */
export interface Failure {
  ok: false;
  code: string;
  error: string;
}

/** GET /status */
export interface Status {
  version: string;
  timezone: string;
  /** Set when the model is scripted. */
  demo: { suggestions: string[] } | null;
  model: {
    base_url: string;
    interaction: string;
    execution: string;
    key_source: "environment" | "stored" | null;
    needs_key: boolean;
  };
  max_message_chars: number;
  is_admin: boolean;
  is_owner: boolean;
  /** The scopes, besides their own, that this person can change. */
  shared: string[];
}

/** One entry of GET /chat/history?before=ID&limit=N, which gives `{messages, has_more}`. */
export interface Message {
  id: number;
  role: "user" | "assistant" | "system";
  /** A note is the host's own record of a change; an error is a reply that failed. */
  kind: "message" | "reply" | "reminder" | "note" | "error" | "card" | "alert" | "file" | "view";
  /** On a note about a card that waits at another Gofer. */
  link?: string;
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

export interface Draft {
  from: string;
  to: string[];
  cc: string[];
  bcc: string[];
  replyTo?: string[];
  subject: string;
  body: string;
  /** The HTML version's text, when it says something else. */
  formattedBody?: string;
  attachments: { name: string; type: string; size: number }[];
}

/**
 * GET /approvals?doubted=true gives `{approvals}`. POST /approvals/{id} takes
 * `{decision, digest, comment?}`; PATCH takes a digest and a draft's changed fields.
 */
export interface Card {
  id: string;
  tool: string;
  /** A `Draft` for mail.send. For any other tool, show `text`. */
  arguments: Draft;
  text: string | null;
  title?: string;
  /** Where the call goes, and why it asks. */
  site?: string | null;
  why?: string;
  /** Set if `always: true` may be sent with an approval. With `standing`, that is implied. */
  always?: Record<string, string> | null;
  standing?: boolean;
  /** On a proposal to remember something. */
  fact?: string;
  digest: string;
  status:
    | "waiting"
    | "approved"
    | "used"
    | "sending"
    | "sent"
    | "unknown"
    | "gone"
    | "declined"
    | "withdrawn"
    | "expired";
  comment: string | null;
  expires_at: string | null;
  problem?: string | null;
  new_recipients?: string[];
  /** The draft was not written by Gofer, so declining leaves it in the mailbox. */
  foreign?: boolean;
}

/** GET /connections */
export interface Connections {
  connections: { id: number; kind: string; name: string; status: "active" | "expired" }[];
  has_composio_key: boolean;
  composio_key_is_fixed: boolean;
}

export interface Usage {
  model_calls: number;
  input_tokens: number;
  output_tokens: number;
  /** US dollars; null when the model server reports no cost. */
  cost: number | null;
}

export interface ToolCall {
  id: number;
  at: string;
  /** The status of its card, if it had to ask. */
  approval: string | null;
  tool: string;
  effect: "read" | "write" | "send";
  status: "started" | "ok" | "error";
  /** JSON as text, cut when long: parsing it here would round large integers. */
  arguments: string;
  result: string;
  duration_ms: number | null;
}

export interface Script {
  code: string;
  /** What the model was shown; null while the script runs. */
  output: string | null;
  success: boolean | null;
  duration_ms: number | null;
  calls: ToolCall[];
}

/** GET /runs gives `{runs}`, those queued or running. POST /runs/{id}/stop stops one. */
export interface Run {
  id: number;
  agent: string;
  instructions: string;
  status: "queued" | "running" | "waiting" | "done" | "failed" | "stopped";
  created_at: string;
  /** While it runs: its tool calls so far. */
  calls?: number;
  last_tool?: string | null;
}

export interface RunDetail extends Run {
  response: string | null;
  tools_executed: string[];
  duration_ms: number | null;
  usage: Usage;
  scripts: Script[];
  approvals: { tool: string; status: string }[];
}

/** GET /turns/{turn}: the work behind one reply. `usage` is the turn's and its runs' together. */
export interface Work {
  usage: Usage;
  runs: RunDetail[];
}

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

/** GET /notifications */
export interface Notifications {
  channels: { id: number; kind: "push" | "apprise"; name: string; problem: string | null }[];
  push_key: string;
  quiet_hours: { start: string; end: string } | null;
  /** Null when the server watches no mail. */
  important_mail: { enabled: boolean; rule: string } | null;
  public_url: string | null;
}

/** GET /memory/facts gives `{facts}`. */
export interface Fact {
  id: number;
  text: string;
  source: "said" | "confirmed" | "written";
  timestamp: string;
  said: string | null;
}

/** GET /memory/search gives `{results}`. */
export interface Passage {
  id: number;
  text: string;
  timestamp: string;
  tag: string;
  agent: string | null;
  before: string | null;
  after: string | null;
}

/** POST /memory/forget, with no digest. */
export interface Matches {
  records: { kind: string; text: string; timestamp: string }[];
  total: number;
  copies: number;
  digest: string;
}

export interface SpentOn {
  name: string;
  calls: number;
  tokens: number;
  cost: number;
}

/** GET /spending */
export interface Spent {
  caps: Record<"daily" | "monthly", number | null>;
  spent: Record<"daily" | "monthly", number>;
  by: Record<"day" | "model" | "agent" | "trigger", SpentOn[]>;
}

/** GET /events: the data of each named event. */
export interface Events {
  /** Sent first on every connection. `stale` means that events were missed: load everything. */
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

/** A way of signing in that a source's description offers. */
export interface Scheme {
  type: "key" | "bearer" | "basic" | "oauth" | "client";
  place?: "header" | "query" | "cookie" | "env";
  name?: string;
  authorization_url?: string;
  token_url?: string;
  scopes?: string[];
}

/** GET /sources gives `{sources, kinds}`. */
export interface Source {
  name: string;
  kind: string;
  location: string;
  scope: string;
  own_sign_in: boolean;
  /** The only place to which its secret goes. Null for a program. */
  origin: string | null;
  status: "ready" | "needs_sign_in";
  tool_count: number;
  /** Why the last refresh failed. */
  problem: string | null;
  warnings: string[];
  schemes: Scheme[];
  /** Where its secret can be kept. */
  providers: string[];
  sign_in: { type: string; provider: string } | null;
}

/** GET /tools?q= gives `{tools}`. */
export interface ToolInfo {
  path: string;
  description: string;
  signature: string;
}

/** GET /policies gives `{policies}`. */
export interface Policy {
  id: number;
  action: "allow" | "ask" | "block";
  tool: string;
  effect: "read" | "write" | "send" | null;
  conditions: Record<string, string>;
  scope: string;
}

/** GET /tokens gives `{tokens}`. */
export interface Token {
  id: string;
  name: string;
  rights: string[];
}

export interface Person {
  id: string;
  name: string;
  email: string | null;
  role: "admin" | "member";
  status: "invited" | "active" | "leaving";
  workspaces: string[];
}

/** GET /people */
export interface Directory {
  people: Person[];
  workspaces: string[];
}

/** GET /audit gives `{entries}`. */
export interface Change {
  id: number;
  person: string;
  text: string;
  at: string;
}
