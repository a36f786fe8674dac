import { useSignal } from "@preact/signals";
import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";

export function Search() {
  const query = useSignal("");
  const search = (values: Values) =>
    Promise.resolve(query.value = `${new URLSearchParams({ ...values, limit: "20" })}`);
  return (
    <>
      <Form action="Search" submit={search}>
        <Field label="Words" name="q" />
        <div class="row actions">
          <Field label="From" name="from" type="date" />
          <Field label="To" name="to" type="date" />
        </div>
      </Form>
      {query.value && <Hits query={query.value} />}
    </>
  );
}

function Hits({ query }: { query: string }) {
  const { data, error } = useResource(`/memory/search?${query}`);
  if (!data) return <Problem text={error} />;
  if (!data.results.length) return <p role="status">Nothing found.</p>;
  return (
    <ul class="card accounts hits">
      {data.results.map(({ id, text, timestamp, tag, agent, before, after }) => (
        <li key={id}>
          <p class="hint">
            <strong>{agent ?? (tag === "user_message" ? "You" : "Gofer")}</strong>,{" "}
            {calendar.value.dayAndTime(timestamp, Date.now())}
          </p>
          {before && <p class="hint clip" dir="auto">{before}</p>}
          <p class="plain" dir="auto">{text}</p>
          {after && <p class="hint clip" dir="auto">{after}</p>}
        </li>
      ))}
    </ul>
  );
}
