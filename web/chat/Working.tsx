import { useEffect } from "preact/hooks";
import { api } from "../lib/api.ts";
import { count, stopwatch } from "../lib/format.ts";
import { useAction } from "../lib/useAction.ts";
import { now } from "../state/clock.ts";
import { runs } from "../state/server.ts";
import type { Run } from "../types/work.ts";
import { Problem } from "../ui/Problem.tsx";

/** The agents at work now. */
export function Working() {
  const active = runs.data.value?.runs ?? [];
  const agents = new Set(active.map((run) => run.agent)).size;
  // A tool call sends no event: a script can make a thousand.
  useEffect(() => {
    if (!agents) return;
    const timer = setInterval(runs.load, 2000);
    return () => clearInterval(timer);
  }, [agents]);
  return (
    <>
      <p class="unseen" role="status">{agents > 0 && `${count(agents, "agent")} working`}</p>
      {agents > 0 && (
        <ul class="working" aria-label="Agents at work">
          {active.map((run) => <ActiveRun key={run.id} run={run} />)}
        </ul>
      )}
    </>
  );
}

function ActiveRun({ run }: { run: Run }) {
  const action = useAction();
  const queued = run.status === "queued";

  async function stop() {
    await api("POST", `/runs/${encodeURIComponent(run.id)}/stop`);
    await runs.load();
  }

  return (
    <li>
      <div class="row">
        <span class={queued ? "spinner still" : "spinner"} />
        <p title={run.instructions}>
          <strong>{run.agent}</strong>{" "}
          <span>
            {run.calls ? `${count(run.calls, "step")}, now ${run.last_tool}` : run.instructions}
          </span>
        </p>
        <span class="hint elapsed">
          {queued ? "Queued" : stopwatch(now.value - Date.parse(run.created_at))}
        </span>
        <button
          type="button"
          class="button small"
          aria-label={`Stop ${run.agent}`}
          aria-disabled={action.busy}
          onClick={() => action.run(stop)}
        >
          Stop
        </button>
      </div>
      <Problem text={action.error} />
    </li>
  );
}
