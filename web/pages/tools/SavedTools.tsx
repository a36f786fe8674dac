import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { Checked, SavedTool } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Code } from "../../ui/Code.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";

const EXAMPLE = `/** Greet someone by name. */
export default async function (input: { name: string }): Promise<string> {
  return "Hello, " + input.name
}
`;
const WHEN = { dateStyle: "medium", timeStyle: "short" } as const;

export function SavedTools() {
  const { data, error, load } = useResource("/custom", "custom");
  return (
    <>
      <p class="muted">
        Say “save that as a tool”, and the work runs again with no model. A saved tool asks you
        whenever its caller would have to.
      </p>
      <Problem text={error} retry={load} />
      {!!data?.tools.length && (
        <ul class="card accounts">{data.tools.map((one) => <Row key={one.name} {...one} />)}</ul>
      )}
      <details class="fold">
        <summary>Write a tool</summary>
        <Editor source={EXAMPLE} />
      </details>
    </>
  );
}

function Row({ name, version, description }: SavedTool) {
  const open = useSignal(false);
  return (
    <li>
      <details class="fold" onToggle={(event) => open.value = event.currentTarget.open}>
        <summary>custom.{name}</summary>
        {open.value && <Versions key={version} name={name} current={version} />}
      </details>
      <p class="hint">Version {version}. {description}</p>
    </li>
  );
}

function Versions({ name, current }: { name: string; current: number }) {
  const [shown, editing] = [useSignal(current), useSignal(false)];
  const path = `/custom/${name}` as const;
  const { data, error, load } = useResource(`${path}?version=${shown.value}`, "custom");
  if (!data) return <Problem text={error} retry={load} />;
  if (editing.value) {
    return <Editor name={name} source={data.source} cancel={() => editing.value = false} />;
  }
  return (
    <div class="stack">
      <Code text={data.source} />
      <div class="row actions">
        <div class="field">
          <select
            aria-label={`Version of ${name}`}
            value={shown.value}
            onChange={(event) => shown.value = Number(event.currentTarget.value)}
          >
            {data.versions.toReversed().map(({ version, savedAt }) => (
              <option key={version} value={version}>
                Version {version}, {new Date(savedAt).toLocaleString(undefined, WHEN)}
                {version === current && " (in use)"}
              </option>
            ))}
          </select>
        </div>
        {data.version !== current && (
          <Action
            look="small"
            does={() => api("POST", `${path}/rollback`, { version: data.version })}
          >
            Use this version
          </Action>
        )}
        <button type="button" class="button small" onClick={() => editing.value = true}>
          Edit
        </button>
        <Remove name={name} path={path}>
          Triggers that call it will fail. The note in the chat can undo this.
        </Remove>
      </div>
    </div>
  );
}

function Editor({ name, source, cancel }: { name?: string; source: string; cancel?: () => void }) {
  const [text, checked] = [useSignal(source), useSignal<Checked | null>(null)];
  const taken = useSignal<{ tool: SavedTool; answer: (yes: boolean) => void } | null>(null);

  async function check() {
    checked.value = await api("POST", "/custom/check", { source: text.value });
  }

  async function save(values: Values) {
    checked.value = null;
    const wanted = name ?? values.name.trim();
    const { tools } = name ? { tools: [] } : await api("GET", "/custom");
    const tool = tools.find((one) => one.name === wanted);
    if (tool && !await new Promise((answer) => taken.value = { tool, answer })) {
      throw new Error("Nothing was saved. Choose another name.");
    }
    await api("PUT", `/custom/${encodeURIComponent(wanted)}`, { source: text.value });
  }

  function onAnswer(yes: boolean) {
    taken.value?.answer(yes);
    taken.value = null;
  }

  return (
    <>
      <Form action="Save tool" submit={save} cancel={cancel} done="Saved.">
        {!name && <Field label="Tool’s name" name="name" hint="Such as totalByMonth" required />}
        <div class="field">
          <textarea
            aria-label={`Source of ${name ?? "the new tool"}`}
            style={{ font: "0.85rem/1.5 var(--mono)" }}
            rows={12}
            spellcheck={false}
            value={text.value}
            onInput={(event) => {
              text.value = event.currentTarget.value;
              checked.value = null;
            }}
          />
        </div>
        <div class="row actions">
          <Action look="small" does={check}>Check</Action>
          <span class="hint" role="status">{checked.value?.ok && "No errors."}</span>
        </div>
        {checked.value?.errors.map(({ line, message }, index) => (
          <Problem key={index} text={`Line ${line}: ${message}`} />
        ))}
      </Form>
      {taken.value && (
        <Confirm
          question={`Replace ${taken.value.tool.name}?`}
          action="Replace"
          onAnswer={onAnswer}
        >
          <p>A tool has that name already: {taken.value.tool.description}</p>
          <p>
            Whatever calls it would run your new code. Version {taken.value.tool.version}{" "}
            is kept, to go back to.
          </p>
        </Confirm>
      )}
    </>
  );
}
