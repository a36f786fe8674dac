import { useResource } from "../../lib/resource.ts";
import { Action } from "../../ui/Action.tsx";
import { Section } from "../../ui/Sections.tsx";

interface Executor {
  url: string;
  problem: string | null;
  languages: string[];
  load: number;
  capacity: number;
}

/** Nothing, unless there are executors and an admin is asking. */
export function Executors() {
  const { data, load } = useResource<{ executors: Executor[] }>("/executors");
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

function Row({ url, problem, languages, load, capacity }: Executor) {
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
