// The people who share one Gofer.

export interface Person {
  id: string;
  name: string;
  email: string | null;
  role: "admin" | "member";
  status: "invited" | "active" | "leaving";
  workspaces: string[];
  /** They use single sign-on. */
  has_provider: boolean;
}

/** A browser that is signed in, or a link that an admin made and nobody has used. */
export interface Device {
  id: string;
  name: string;
  is_current: boolean;
  is_link: boolean;
  created_at: string;
  used_at: string | null;
}

/** GET /devices */
export interface Devices {
  devices: Device[];
  links_made: { by: string; at: string }[];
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
