// The people who share one Gofer.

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
