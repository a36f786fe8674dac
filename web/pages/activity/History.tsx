import { useSignal } from "@preact/signals";
import { RunCard } from "../../chat/work/RunCard.tsx";
import { Call } from "../../chat/work/ScriptSteps.tsx";
import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";
import type { RunWithUsage } from "../../types/openapi.d.ts";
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
        <Items key={query.value} kind={kind} query={query.value} />
      </div>
    </>
  );
}

/** One page of history, with a button that loads the next page below it. */
function Items(
  { kind, query, before }: { kind: keyof typeof KINDS; query: string; before?: number },
) {
  const rest = `limit=${PAGE}&${query}${before ? `&before=${before}` : ""}`;
  const { data, error } = useResource(`/activity/${kind}?${rest}`, "runs");
  const older = useSignal<number | null>(null);
  const items = data && ("runs" in data ? data.runs : data.calls);
  if (!data || !items) return <Problem text={error} />;
  return (
    <>
      {!items.length && !before && <p class="hint">Nothing yet.</p>}
      {"runs" in data
        ? data.runs.map((run) => <RunLine key={run.id} run={run} />)
        : data.calls.map((call) => <Call key={call.id} call={call} dated />)}
      {older.value
        ? <Items kind={kind} query={query} before={older.value} />
        : items.length === PAGE && (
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

function RunLine({ run }: { run: RunWithUsage }) {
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
  const { data, error } = useResource(`/runs/${id}`, "runs");
  return data ? <RunCard run={data} /> : <Problem text={error} />;
}
