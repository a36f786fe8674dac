import { useSignal } from "@preact/signals";
import { api, SLOW } from "../lib/api.ts";
import { useAction } from "../lib/useAction.ts";
import type { Examination } from "../types/openapi.d.ts";
import { Button } from "../ui/Button.tsx";
import { Code } from "../ui/Code.tsx";
import { Problem } from "../ui/Problem.tsx";

/** What `gofer doctor` does, on the page. */
export function Checkup() {
  const { busy, error, run } = useAction();
  const result = useSignal<Examination | null>(null);

  async function check() {
    result.value = null;
    result.value = await api("POST", "/doctor", undefined, SLOW);
  }

  return (
    <>
      <p class="muted">
        Gofer has each model call a tool, and makes and deletes a draft in each mailbox. It sends no
        mail.
      </p>
      <div class="row actions">
        <Button busy={busy} onClick={() => run(check)}>
          {busy ? "Checking…" : "Check everything"}
        </Button>
      </div>
      <Problem text={error} />
      <div role="status">{result.value && <Findings {...result.value} />}</div>
      {result.value && (
        <details class="fold">
          <summary>For a bug report</summary>
          <p class="hint">This holds no key, address, path or mail.</p>
          <Code text={result.value.report} plain />
        </details>
      )}
    </>
  );
}

function Findings({ findings }: Examination) {
  return (
    <ul class="card entries">
      {findings.map(({ name, ok, detail }, index) => (
        <li key={index}>
          <p>
            <strong>{name}</strong>{" "}
            <span class={ok ? "tag done" : "tag failed"}>{ok ? "ok" : "failed"}</span>
          </p>
          <p class="hint">{detail}</p>
        </li>
      ))}
    </ul>
  );
}
