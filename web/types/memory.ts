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

/** POST /memory/forget, with no digest. */
export interface Matches {
  records: { kind: string; text: string; timestamp: string }[];
  total: number;
  copies: number;
  digest: string;
}
