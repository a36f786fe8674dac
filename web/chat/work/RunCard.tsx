import { duration, spending } from "../../lib/format.ts";
import type { RunDetail } from "../../types/openapi.d.ts";
import { ScriptSteps } from "./ScriptSteps.tsx";

export function RunCard({ run }: { run: RunDetail }) {
  return (
    <section class="card run">
      <header class="row">
        <h2>{run.agent}</h2>
        <span class={`tag ${run.status}`}>{run.status}</span>
        {run.duration_ms !== null && <span class="hint took">{duration(run.duration_ms)}</span>}
      </header>
      <h3>Instructions</h3>
      <p class="plain" dir="auto">{run.instructions}</p>
      <NothingRan run={run} />
      {run.scripts.map((script, index) => (
        <ScriptSteps
          key={index}
          script={script}
          title={run.scripts.length > 1 ? `Script ${index + 1}` : "Script"}
        />
      ))}
      {run.approvals.map(({ tool, status }, index) => (
        <p key={index} class="hint">Card for {tool}: {status === "used" ? "approved" : status}</p>
      ))}
      {run.response && (
        <>
          <h3>The agent’s report</h3>
          <p class="plain" dir="auto">{run.response}</p>
        </>
      )}
      <footer class="hint">{spending(run.usage)}</footer>
    </section>
  );
}

/** Warns when the journal shows that no tool ran, since a model can claim work it never did. */
function NothingRan({ run }: { run: RunDetail }) {
  if (run.status === "queued" || run.status === "running") return null;
  if (run.scripts.length && run.tools_executed.length) return null;
  return (
    <p class="nothing-ran">
      {run.scripts.length
        ? (
          <>
            <strong>Nothing ran</strong> outside the sandbox: no tool was executed.
          </>
        )
        : (
          <>
            <strong>Nothing ran.</strong>{" "}
            The agent ran no script, so it looked up and changed nothing.
          </>
        )}
    </p>
  );
}
