// What Gofer remembers.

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

/** A record that holds the words to forget. */
export interface Mention {
  id: string;
  kind: string;
  /** The match, between the text before it and after it. */
  match: [string, string, string];
  about: string;
  timestamp: string;
  action: "delete" | "blank";
  /** Gofer goes on acting on it, as on a policy or a live reminder. */
  standing: boolean;
  ticked: boolean;
}

/** POST /memory/forget, with no digest. */
export interface Matches {
  records: Mention[];
  total: number;
  copies: number;
  digest: string;
}
