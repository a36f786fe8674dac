// What waits for the person's decision.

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
  /** Headers and parts that another program added. */
  extras?: { name: string; value: string }[];
}

/** One argument of a call: a value, or a group of them. */
export interface CardField {
  label: string;
  hint?: string | null;
  value?: string;
  fields?: CardField[];
}

/**
 * GET /approvals?doubted=true gives `{approvals}`. POST /approvals/{id} takes
 * `{decision, digest, comment?}`; PATCH takes a digest and a draft's changed fields.
 */
export interface Card {
  id: string;
  kind: string;
  tool: string;
  /** A `Draft` for mail.send. For any other tool, `text` has them exactly. */
  arguments: Draft;
  /** What to show: a draft or a call's fields, with whatever is invisible spelled out. */
  shown?: Draft;
  fields?: CardField[];
  /** What a call does, in a few words, and the source that it belongs to. */
  action?: string;
  service?: string | null;
  asked_by?: string;
  text: string | null;
  title?: string;
  /** Where the call goes, and why it asks. */
  site?: string | null;
  why?: string;
  /** Set if `always: true` may be sent with an approval. `allows` says what that does. */
  always?: Record<string, string> | null;
  allows?: string;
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
  /** The person chose not to try again with a mail that may have been sent. */
  left?: boolean;
  /** The addresses that the server refused while it took the others. */
  refused?: string[];
  /** The numbers of the attachments whose text has something invisible. */
  marked_files?: number[];
  new_recipients?: string[];
  /** The draft was not written by Gofer, so declining leaves it in the mailbox. */
  foreign?: boolean;
}
