// The rules that allow tools, ask first, or block them.

/** GET /policies gives `{policies}`. */
export interface Policy {
  id: number;
  action: "allow" | "ask" | "block";
  tool: string;
  effect: "read" | "write" | "send" | null;
  conditions: Record<string, string>;
  scope: string;
  /** Where it does not hold, and why. */
  notes: string[];
}

export interface Argument {
  path: string;
  types: string[];
  options: unknown[];
  description: string;
}

/** GET /policies/choices?tool= */
export interface Choices {
  sources: string[];
  tools: { path: string; description: string }[];
  arguments: Argument[];
}
