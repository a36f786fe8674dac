import { duration } from "../../lib/format.ts";
import { calendar } from "../../state/server.ts";
import type { CallView, ScriptView } from "../../types/openapi.d.ts";
import { Code } from "../../ui/Code.tsx";
import { Icon } from "../../ui/Icon.tsx";

export function ScriptSteps({ script, title }: { script: ScriptView; title: string }) {
  return (
    <>
      <h3 class="row">
        {title}
        {script.success === false && <span class="tag failed">failed</span>}
        {script.success === null && <span class="tag">unfinished</span>}
        {script.duration_ms !== null && (
          <span class="hint took">{duration(script.duration_ms)}</span>
        )}
      </h3>
      <Code text={script.code} />
      {script.calls.length > 0 && <h4>Tool calls</h4>}
      {script.calls.map((call, index) => <Call key={index} call={call} />)}
      {script.output && (
        <>
          <h4>Output</h4>
          <pre class="code" tabindex={0}>{script.output}</pre>
        </>
      )}
    </>
  );
}

export function Call({ call, dated }: { call: CallView; dated?: boolean }) {
  return (
    <details class="call">
      <summary>
        <Icon name="chevron" />
        <code class="clip">{call.tool}</code>
        <span class="tag">{call.effect}</span>
        {call.approval && (
          <span class="tag">{call.approval === "used" ? "approved" : call.approval}</span>
        )}
        {call.status === "error" && <span class="tag failed">failed</span>}
        {call.status === "started" && <span class="tag">unfinished</span>}
        {call.duration_ms !== null && <span class="hint took">{duration(call.duration_ms)}</span>}
      </summary>
      {dated && <p class="hint">{calendar.value.dayAndTime(call.at, Date.now())}</p>}
      <p class="label">Arguments</p>
      <Code text={call.arguments} />
      {call.result && (
        <>
          <p class="label">Result</p>
          <Code text={call.result} />
        </>
      )}
    </details>
  );
}
