import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { Argument } from "../../types/openapi.d.ts";
import { Choice } from "../../ui/Choice.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { inScope, ScopeChoice } from "../people/Scope.tsx";

export const ACTIONS = { ask: "Ask first", block: "Block", allow: "Allow" };
export const EFFECTS = {
  read: "those that read",
  write: "those that change your own things",
  send: "those that reach others",
};
export const COMPARISONS = { ">": "over", ">=": "at least", "<": "under", "<=": "at most" };
const PATTERN = "pattern";

/** The form for a new policy. It offers only tools and arguments that exist. */
export function NewPolicy() {
  const source = useSignal("*"), tool = useSignal("*"), scope = useSignal("personal");
  const typed = useSignal(""), notes = useSignal<string[]>([]);
  const pattern = tool.value === PATTERN ? typed.value.trim() : tool.value;
  const all = useChoices("", scope.value);
  const tools = useChoices(source.value, scope.value)?.tools ?? [];
  const offered = useChoices(pattern, scope.value)?.arguments ?? [];

  async function add({ action, effect, argument, comparison = "", value = "", scope }: Values) {
    notes.value = [];
    const conditions = argument ? { [argument]: `${comparison} ${value}`.trim() } : {};
    const rule = {
      action: action as keyof typeof ACTIONS,
      tool: pattern,
      effect: effect as keyof typeof EFFECTS || null,
      conditions,
    };
    notes.value = (await api("POST", inScope("/policies", scope), rule)).notes;
  }

  function chooseSource(name: string) {
    source.value = name;
    tool.value = name === "*" ? "*" : `${name}.*`;
  }

  function onInput({ target }: Event) {
    const { name, value } = target as HTMLInputElement;
    if (name === PATTERN) typed.value = value;
  }

  const named = tools.map(({ path, description }) => [path, toolLabel(path, description)]);
  const services = (all?.sources ?? []).map((name) => [name, name]);
  return (
    <div onInput={onInput}>
      <Form action="Add policy" submit={add} done={["Added.", ...notes.value].join(" ")}>
        <Choice label="Answer" name="action" options={ACTIONS} />
        <ScopeChoice onChoose={(chosen) => scope.value = chosen} />
        <Choice
          label="Service"
          name="source"
          options={{ "*": "Every service", ...Object.fromEntries(services) }}
          onChoose={chooseSource}
        />
        <Choice
          key={source.value}
          label="Tool"
          name="tool"
          options={{
            [source.value === "*" ? "*" : `${source.value}.*`]: "All tools",
            ...Object.fromEntries(named),
            [PATTERN]: "Those that fit a pattern…",
          }}
          onChoose={(chosen) => tool.value = chosen}
        />
        {tool.value === PATTERN && (
          <Field label="Pattern" name={PATTERN} hint="Such as github.*delete*" required />
        )}
        {pattern.includes("*") && (
          <Choice label="Which of them" name="effect" options={{ "": "all", ...EFFECTS }} />
        )}
        {offered.length > 0 && <Condition key={pattern} offered={offered} />}
      </Form>
    </div>
  );
}

function useChoices(tool: string, scope: string) {
  const path = `${inScope("/policies/choices", scope)}&tool=${encodeURIComponent(tool)}` as const;
  return useResource(path, "sources").data;
}

function toolLabel(path: string, description: string): string {
  const name = path.slice(path.indexOf(".") + 1);
  return description ? `${name}: ${description}` : name;
}

function Condition({ offered }: { offered: Argument[] }) {
  const chosen = useSignal("");
  const argument = offered.find(({ path }) => path === chosen.value);
  const paths = offered.map(({ path }) => [path, `When ${path}…`]);
  return (
    <>
      <Choice
        label="Which calls"
        name="argument"
        options={{ "": "Every call", ...Object.fromEntries(paths) }}
        onChoose={(path) => chosen.value = path}
      />
      {argument && <Value key={argument.path} {...argument} />}
    </>
  );
}

function Value({ types, options, description }: Argument) {
  const values = types.join() === "boolean" ? [true, false] : options;
  if (values.length) {
    const each = Object.fromEntries(values.map((value) => [String(value), String(value)]));
    return <Choice label="Is" name="value" options={each} />;
  }
  const isNumber = types.length > 0 && types.every((type) => ["number", "integer"].includes(type));
  const tests = isNumber
    ? { ...COMPARISONS, "": "exactly" }
    : { "": "like the value", ...COMPARISONS };
  const hint = isNumber ? description : `${description} * stands for anything, as *@example.com.`;
  return (
    <>
      <Choice label="Is" name="comparison" options={tests} />
      <Field label="Value" name="value" hint={hint.trim()} required />
    </>
  );
}
