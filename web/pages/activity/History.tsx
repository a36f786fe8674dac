import { useSignal } from "@preact/signals";
import { RunCard } from "../../chat/work/RunCard.tsx";
import { Call } from "../../chat/work/ScriptSteps.tsx";
import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";
import type { Run, RunDetail, ToolCall } from "../../types/work.ts";
import { Choice } from "../../ui/Choice.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Icon } from "../../ui/Icon.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Section } from "../../ui/Sections.tsx";
import { Segments } from "../../ui/Segments.tsx";

const PAGE = 30;
const KINDS = { runs: "Runs", calls: "Tool calls" };
const STATUSES = {
  runs: { "": "Any", done: "Done", failed: "Failed", stopped: "Stopped", waiting: "Waiting" },
  calls: { "": "Any", ok: "Done", error: "Failed" },
};

export function History() {
  const kind = useSignal<keyof typeof KINDS>("runs");
  return (
    <Section title="History">
      <Segments label="Show" options={KINDS} chosen={kind} />
      <Filtered key={kind.value} kind={kind.value} />
    </Section>
  );
}

function Filtered({ kind }: { kind: keyof typeof KINDS }) {
  const query = useSignal("");
  const filter = (values: Values) =>
    Promise.resolve(query.value = `${new URLSearchParams(values)}`);
  const path = `/activity/${kind}?limit=${PAGE}&${query.value}`;
  return (
    <>
      <details class="fold">
        <summary>Filter</summary>
        <Form action="Apply" submit={filter}>
          <Field label="Agent" name="agent" />
          <Field label="Tool" name="tool" hint="A name, or its start, such as mail." />
          <Choice label="Outcome" name="status" options={STATUSES[kind]} />
        </Form>
      </details>
      <div class="history">
        <Items key={path} path={path} />
      </div>
    </>
  );
}

/** One page, and the next below it on request. */
function Items({ path, before }: { path: string; before?: number }) {
  const address = before ? `${path}&before=${before}` : path;
  const { data, error } = useResource<{ runs?: Run[]; calls?: ToolCall[] }>(address, "runs");
  const older = useSignal<number | null>(null);
  const items = data?.runs ?? data?.calls;
  if (!items) return <Problem text={error} />;
  return (
    <>
      {!items.length && !before && <p class="hint">Nothing yet.</p>}
      {data?.runs?.map((run) => <RunLine key={run.id} run={run} />)}
      {data?.calls?.map((call) => <Call key={call.id} call={call} dated />)}
      {older.value ? <Items path={path} before={older.value} /> : items.length === PAGE && (
        <button
          type="button"
          class="link"
          onClick={() => older.value = items.at(-1)!.id}
        >
          Show older
        </button>
      )}
    </>
  );
}

function RunLine({ run }: { run: Run }) {
  const open = useSignal(false);
  return (
    <details class="call" onToggle={(event) => open.value = event.currentTarget.open}>
      <summary>
        <Icon name="chevron" />
        <span class="clip">
          <strong>{run.agent}</strong> {run.instructions}
        </span>
        <span class={`tag ${run.status}`}>{run.status}</span>
      </summary>
      <p class="hint">{calendar.value.dayAndTime(run.created_at, Date.now())}</p>
      {open.value && <Opened id={run.id} />}
    </details>
  );
}

function Opened({ id }: { id: number }) {
  const { data, error } = useResource<RunDetail>(`/runs/${id}`, "runs");
  return data ? <RunCard run={data} /> : <Problem text={error} />;
}
