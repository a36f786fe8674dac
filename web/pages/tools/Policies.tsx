import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { Policy } from "../../types/tools.ts";
import { Action } from "../../ui/Action.tsx";
import { Choice } from "../../ui/Choice.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { inScope, mayChange, ScopeChoice, ScopeTag } from "../people/Scope.tsx";

const ACTIONS = { allow: "Allow", ask: "Ask first", block: "Block" };
const LOOKS = { allow: "done", ask: "stopped", block: "failed" };
const EFFECTS = {
  "": "Any",
  read: "Those that read",
  write: "Those that change your own things",
  send: "Those that reach others",
};

function add({ argument, pattern, effect, scope, ...rule }: Values) {
  const conditions = argument ? { [argument.trim()]: pattern } : {};
  return api("POST", inScope("/policies", scope), { ...rule, effect: effect || null, conditions });
}

export function Policies() {
  const { data, error, load } = useResource<{ policies: Policy[] }>("/policies", "policies");
  return (
    <>
      <p class="muted">
        Reading, drafting and reminders run unasked. Whatever reaches other people asks first,
        unless you allow it here. Mail always asks.
      </p>
      <Problem text={error} retry={load} />
      {!!data?.policies.length && (
        <ul class="card accounts">{data.policies.map((one) => <Row key={one.id} {...one} />)}</ul>
      )}
      <details class="fold">
        <summary>Add a policy</summary>
        <Form action="Add policy" submit={add} done="Added.">
          <Choice label="Answer" name="action" options={ACTIONS} />
          <Field label="Tools" name="tool" hint="A name, or a pattern such as github.*" required />
          <Choice label="Which of them" name="effect" options={EFFECTS} />
          <Field label="Only if this argument" name="argument" hint="Such as body.amount" />
          <Field label="Matches" name="pattern" hint="Such as *@example.com, or > 100" />
          <ScopeChoice />
        </Form>
      </details>
    </>
  );
}

function Row({ id, action, tool, effect, conditions, scope }: Policy) {
  const narrowed = Object.entries(conditions).map(([name, pattern]) => `${name} is ${pattern}`);
  if (effect) narrowed.unshift(`the effect is ${effect}`);
  return (
    <li class="row actions">
      <p>
        <span class={`tag ${LOOKS[action]}`}>{ACTIONS[action]}</span> <strong>{tool}</strong>{" "}
        {!!narrowed.length && <span class="hint">where {narrowed.join(" and ")}</span>}{" "}
        <ScopeTag scope={scope} />
      </p>
      {mayChange(scope) && (
        <Action
          look="small"
          label={`Remove policy ${id}`}
          does={() => api("DELETE", inScope(`/policies/${id}`, scope))}
        >
          Remove
        </Action>
      )}
    </li>
  );
}
