// The server as a whole: its failures, its status and its settings.
// In this folder, routes are under /api/v1, and times are ISO 8601 with an offset.

/** The body of every 4xx and 5xx. `error` is a sentence for the person. */
export interface Failure {
  ok: false;
  code: string;
  error: string;
}

/** GET /status */
export interface Status {
  version: string;
  /** Names the sign-in that asked. */
  sign_in: string;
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

/** GET /notifications */
export interface Notifications {
  channels: { id: number; kind: "push" | "apprise"; name: string; problem: string | null }[];
  push_key: string;
  quiet_hours: { start: string; end: string } | null;
  /** Null when the server watches no mail. */
  important_mail: { enabled: boolean; rule: string } | null;
  public_url: string | null;
}
