// What the agents did, and what it cost.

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

/** GET /spending/hold gives `{hold}`. POST /spending/raise takes its `period` and `to`. */
export interface Hold {
  period: "daily" | "monthly";
  cap: number;
  to: number;
  /** The names of the jobs that wait. */
  held: string[];
}
