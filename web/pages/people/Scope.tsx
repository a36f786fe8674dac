import { status } from "../../state/server.ts";
import { Choice } from "../../ui/Choice.tsx";

const shared = () => status.data.value?.shared ?? [];

export const mayChange = (scope: string) => scope === "personal" || shared().includes(scope);
export const inScope = <const P extends string>(path: P, scope = "personal") =>
  `${path}?scope=${encodeURIComponent(scope)}` as const;

/** Chooses whom something is for. It is shown only to an admin who has others to share with. */
export function ScopeChoice({ onChoose }: { onChoose?: (scope: string) => void }) {
  if (!shared().length) return null;
  const names = shared().map((name) => [name, name === "organization" ? "Everyone" : name]);
  const options = { personal: "Only me", ...Object.fromEntries(names) };
  return <Choice label="For" name="scope" options={options} onChoose={onChoose} />;
}

export function ScopeTag({ scope }: { scope: string }) {
  return scope === "personal" ? null : <span class="tag">from {scope}</span>;
}
