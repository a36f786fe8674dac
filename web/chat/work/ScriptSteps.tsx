import { duration } from "../../lib/format.ts";
import type { Script, ToolCall } from "../../types.ts";
import { Code } from "../../ui/Code.tsx";
import { Icon } from "../../ui/Icon.tsx";

export function ScriptSteps({ script, title }: { script: Script; title: string }) {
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

function Call({ call }: { call: ToolCall }) {
  return (
    <details class="call">
      <summary>
        <Icon name="chevron" />
        <code class="clip">{call.tool}</code>
        <span class="tag">{call.effect}</span>
        {call.status === "error" && <span class="tag failed">failed</span>}
        {call.status === "started" && <span class="tag">unfinished</span>}
        {call.duration_ms !== null && <span class="hint took">{duration(call.duration_ms)}</span>}
      </summary>
      <h5>Arguments</h5>
      <Code text={call.arguments} />
      {call.result && (
        <>
          <h5>Result</h5>
          <Code text={call.result} />
        </>
      )}
    </details>
  );
}
