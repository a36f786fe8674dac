// Accounts, sources and their tools, and who may use them.

/** GET /connections */
export interface Connections {
  connections: { id: number; kind: string; name: string; status: "active" | "expired" }[];
  has_composio_key: boolean;
  composio_key_is_fixed: boolean;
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
  id: string;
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
  /** Null too when it is known not to work. */
  sign_in: { type: string; provider: string } | null;
  sign_in_state: "untried" | "accepted" | "refused" | "expired" | "moved" | null;
  /** False if the person is not in its workspace, or a nearer source has its name. */
  in_use: boolean;
}

/** GET /tools?q= gives `{tools}`. */
export interface ToolInfo {
  path: string;
  description: string;
  signature: string;
}

/** GET /tokens gives `{tokens}`. */
export interface Token {
  id: string;
  name: string;
  rights: string[];
}
