import { useEffect } from "preact/hooks";
import { api } from "../lib/api.ts";
import { count, stopwatch } from "../lib/format.ts";
import { useAction } from "../lib/useAction.ts";
import { now } from "../state/clock.ts";
import { runs } from "../state/server.ts";
import type { ActiveRunView } from "../types/openapi.d.ts";
import { Button } from "../ui/Button.tsx";
import { Problem } from "../ui/Problem.tsx";

/** Lists the agents that are at work now. */
export function ActiveRuns() {
  const active = runs.data.value?.runs ?? [];
  const agents = new Set(active.map((run) => run.agent)).size;
  // This polls, because tool calls send no events. One script can make a thousand of them.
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
          {active.map((run) => <RunRow key={run.id} run={run} />)}
        </ul>
      )}
    </>
  );
}

/** "mail.createDraft" reads as "create draft (mail)". */
function inWords(tool: string): string {
  const [source, ...names] = tool.split(".");
  const words = names.join(" ").replace(/(?<=[a-z\d])(?=[A-Z])|_+/g, " ").toLowerCase().trim();
  return words ? `${words} (${source})` : source;
}

function RunRow({ run }: { run: ActiveRunView }) {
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
            {run.last_tool
              ? `${count(run.calls, "step")}, now: ${inWords(run.last_tool)}`
              : run.instructions}
          </span>
        </p>
        <span class="hint elapsed">
          {queued ? "Queued" : stopwatch(now.value - Date.parse(run.created_at))}
        </span>
        <Button
          class="button small"
          label={`Stop ${run.agent}`}
          busy={action.busy}
          onClick={() => action.run(stop)}
        >
          Stop
        </Button>
      </div>
      <Problem text={action.error} />
    </li>
  );
}
