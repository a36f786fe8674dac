import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import type { ToolInfo } from "../../types/openapi.d.ts";
import { Code } from "../../ui/Code.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";

export function ToolSearch() {
  const found = useSignal<ToolInfo[] | null>(null);

  async function search(values: Values) {
    const query = new URLSearchParams(values);
    found.value = (await api("GET", `/tools?${query}`)).tools;
  }

  return (
    <>
      <Form action="Find tools" submit={search}>
        <Field label="What should it do?" name="q" required />
      </Form>
      {found.value?.length === 0 && <p class="muted">No tool matches that.</p>}
      {!!found.value?.length && (
        <ul class="card entries">{found.value.map((hit) => <Hit key={hit.path} {...hit} />)}</ul>
      )}
    </>
  );
}

function Hit({ path, description, signature }: ToolInfo) {
  const verdict = useSignal("");

  async function explain() {
    const said = await api("POST", "/policies/explain", { path });
    verdict.value = `${said.action === "ask" ? "Asks first" : "Runs unasked"}. ${said.reason}`;
  }

  return (
    <li>
      <details class="fold" onToggle={() => explain().catch(() => {})}>
        <summary>{path}</summary>
        <div class="stack">
          <p class="hint">{verdict.value}</p>
          <Code text={signature} />
        </div>
      </details>
      <p class="hint">{description}</p>
    </li>
  );
}
