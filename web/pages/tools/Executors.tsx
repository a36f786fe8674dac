import { useResource } from "../../lib/resource.ts";
import type { ExecutorStatus } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Section } from "../../ui/Sections.tsx";

/** Renders nothing unless there are executors and the person is an admin. */
export function Executors() {
  const { data, load } = useResource("/executors");
  if (!data?.executors.length) return null;
  return (
    <Section title="Executors">
      <ul class="card entries">
        {data.executors.map((executor) => <Row key={executor.url} {...executor} />)}
      </ul>
      <div class="row actions">
        <Action look="small" does={load}>Check again</Action>
      </div>
    </Section>
  );
}

function Row({ url, problem, languages, load, capacity }: ExecutorStatus) {
  return (
    <li>
      <p>
        <strong>{url}</strong> <span class="hint">{languages.join(", ")}</span>
        <br />
        <span class="hint">
          {problem ? `Down: ${problem}.` : `Healthy, running ${load} of ${capacity}.`}
        </span>
      </p>
    </li>
  );
}
