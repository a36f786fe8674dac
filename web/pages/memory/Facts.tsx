import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";
import type { FactView } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";

const SOURCES = { said: "You said it", confirmed: "You approved it", written: "You wrote it here" };

export function Facts() {
  const { data, error, load } = useResource("/memory/facts", "facts");
  const added = useSignal(0);
  const deleted = useSignal<{ text: string; undo: number | null } | null>(null);

  async function remove({ id, text }: FactView) {
    const { undo } = await api("DELETE", `/memory/facts/${id}`);
    deleted.value = { text, undo };
  }

  async function undo() {
    await api("POST", `/undo/${deleted.value!.undo}`);
    deleted.value = null;
  }

  return (
    <>
      <p class="muted">Always kept in mind. In the chat, say “remember that I’m vegetarian”.</p>
      <Problem text={error} retry={load} />
      {!!data?.facts.length && (
        <ul class="card accounts">
          {data.facts.map((one) => <Row key={one.id} fact={one} remove={() => remove(one)} />)}
        </ul>
      )}
      {deleted.value?.undo && (
        <div class="row actions" role="status">
          <p>
            Deleted “<bdi>{deleted.value.text}</bdi>”.
          </p>
          <Action key={deleted.value.undo} look="small" does={undo}>Undo</Action>
        </div>
      )}
      <Form
        key={added.value}
        action="Add fact"
        submit={({ text }) => api("POST", "/memory/facts", { text }).then(() => added.value++)}
      >
        <Field label="New fact" name="text" required />
      </Form>
    </>
  );
}

function Row({ fact, remove }: { fact: FactView; remove: () => Promise<void> }) {
  const { id, text, source, timestamp, said } = fact;
  const editing = useSignal(false);
  if (editing.value) {
    return (
      <li>
        <Form
          action="Save fact"
          submit={({ text }) => api("PUT", `/memory/facts/${id}`, { text })}
          cancel={() => editing.value = false}
        >
          <Field label="Fact" name="text" value={text} required />
        </Form>
      </li>
    );
  }
  return (
    <li class="row actions">
      <p>
        <bdi>{text}</bdi>
        <br />
        <span class="hint">
          {SOURCES[source]}, {calendar.value.day(timestamp, Date.now())}
          {said && `: “${said}”`}
        </span>
      </p>
      <button
        type="button"
        class="button small"
        aria-label={`Edit: ${text}`}
        onClick={() => editing.value = true}
      >
        Edit
      </button>
      <Action look="small" label={`Delete: ${text}`} does={remove}>
        Delete
      </Action>
    </li>
  );
}
