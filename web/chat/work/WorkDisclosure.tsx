import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { spending } from "../../lib/format.ts";
import { useAction } from "../../lib/useAction.ts";
import type { MessageView, TurnWork } from "../../types/openapi.d.ts";
import { Icon } from "../../ui/Icon.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { following } from "../scroll.ts";
import { RunCard } from "./RunCard.tsx";

/** The work behind a reply, loaded on opening. Renders nothing if no agent had a part in it. */
export function WorkDisclosure({ message: { turn, agents } }: { message: MessageView }) {
  const work = useSignal<TurnWork | null>(null);
  const { busy, error, run } = useAction();
  if (!turn || !agents?.length) return null;

  const load = () =>
    run(async () => {
      work.value = await api("GET", `/turns/${encodeURIComponent(turn)}`);
      // If the log followed its end, it would scroll past the start of what was just opened.
      following.value = false;
    });

  return (
    <details
      class="work"
      aria-live="off"
      onToggle={(event) => event.currentTarget.open && !work.value && load()}
    >
      <summary>
        <Icon name="chevron" />
        <strong>What the agents did</strong>
        <span class="clip">{agents.join(", ")}</span>
      </summary>
      {busy && <p class="hint">Loading…</p>}
      <Problem text={error} retry={load} />
      {work.value?.runs.map((one) => <RunCard key={one.id} run={one} />)}
      {work.value && <p class="hint">In all, with the reply: {spending(work.value.usage)}</p>}
    </details>
  );
}
