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
