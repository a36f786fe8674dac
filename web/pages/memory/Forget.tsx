import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { calendar } from "../../state/server.ts";
import type { Matches } from "../../types/memory.ts";
import { Action } from "../../ui/Action.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";

export function Forget() {
  const found = useSignal<Matches & { words: string } | null>(null);
  const times = useSignal(0);

  async function look({ words }: Values) {
    found.value = { ...await api<Matches>("POST", "/memory/forget", { words }), words };
  }

  async function forget() {
    const { words, digest } = found.value!;
    await api("POST", "/memory/forget", { words, digest });
    found.value = null;
    times.value++;
  }

  const matches = found.value;
  return (
    <>
      <p class="muted">
        Removes every record that holds some text, down to the bytes on disk. It cannot reach
        backups and exports, your mailbox, notifications already sent, what your model provider or
        Composio has kept, or the same thing said in other words.
      </p>
      <Form key={times.value} action="Find matches" submit={look}>
        <Field label="Text to forget" name="words" required />
      </Form>
      <p role="status">
        {matches
          ? `${count(matches.total, "record")} will be deleted, and the text removed from ${
            count(matches.copies, "other place")
          }.`
          : times.value > 0 && "Forgotten."}
      </p>
      {!!matches?.total && (
        <ul class="card accounts">
          {matches.records.map(({ kind, text, timestamp }, index) => (
            <li key={index}>
              <p class="hint">
                {kind.replace("_", " ")}, {calendar.value.dayAndTime(timestamp, Date.now())}
              </p>
              <p class="plain" dir="auto">{text}</p>
            </li>
          ))}
          {matches.total > matches.records.length && (
            <li>And {count(matches.total - matches.records.length, "more record")}.</li>
          )}
        </ul>
      )}
      {matches && matches.total + matches.copies > 0 && (
        <div class="row actions">
          <Action look="danger" does={forget}>Forget for good</Action>
        </div>
      )}
    </>
  );
}
