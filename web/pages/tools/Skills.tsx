import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { SkillView } from "../../types/openapi.d.ts";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";

function add({ id, module, manifest }: Values) {
  const query = new URLSearchParams({ manifest });
  return api("PUT", `/skills/${encodeURIComponent(id.trim())}?${query}`, module as unknown as File);
}

export function Skills() {
  const { data, error, load } = useResource("/skills", "sources");
  return (
    <>
      <p class="muted">
        A skill is a Wasm program that takes JSON and gives JSON. It can reach only the tools that
        it declares, under your policies.
      </p>
      <Problem text={error} retry={load} />
      {!!data?.skills.length && (
        <ul class="card accounts">{data.skills.map((one) => <Row key={one.id} {...one} />)}</ul>
      )}
      <details class="fold">
        <summary>Load a skill</summary>
        <Form action="Load skill" submit={add} done="Loaded.">
          <Field label="Id" name="id" hint="Such as word-count" required />
          <Field label="Module" name="module" type="file" hint="A .wasm file" required />
          <Field label="Manifest" name="manifest" rows={3} hint="JSON, if the module has none" />
        </Form>
      </details>
    </>
  );
}

function Row({ id, description, tools }: SkillView) {
  const output = useSignal("");

  async function run({ input }: Values) {
    output.value = "";
    // The input is sent as typed, so that the server validates it and large numbers keep their
    // digits.
    const ran = await api("POST", `/skills/${id}/execute`, new Blob([input]));
    output.value = JSON.stringify(ran.output, null, 2);
  }

  return (
    <li class="stack">
      <div class="row actions">
        <p>
          <strong>{id}</strong> {description}{" "}
          <span class="hint">May call {tools.join(", ") || "no tools"}.</span>
        </p>
        <Remove action="Unload" name={id} path={`/skills/${id}`}>
          Its module is deleted, and whatever calls it fails until you load it again.
        </Remove>
      </div>
      <details class="fold">
        <summary>Run {id}</summary>
        <Form action="Run" submit={run}>
          <Field label="Input" name="input" rows={3} value="{}" hint="JSON" />
          {output.value && <pre role="status">{output.value}</pre>}
        </Form>
      </details>
    </li>
  );
}
