import { useResource } from "../../lib/resource.ts";
import type { PolicyView } from "../../types/openapi.d.ts";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";
import { inScope, mayChange, ScopeTag } from "../people/Scope.tsx";
import { ACTIONS, COMPARISONS, EFFECTS, NewPolicy } from "./NewPolicy.tsx";

const LOOKS = { allow: "done", ask: "stopped", block: "failed" };

export function Policies() {
  const { data, error, load } = useResource("/policies", "policies");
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
        <NewPolicy />
      </details>
    </>
  );
}

function inWords([name, pattern]: [string, string]): string {
  const words = (sign: string) => `${COMPARISONS[sign as keyof typeof COMPARISONS]} `;
  return `${name} is ${pattern.replace(/^([<>]=?)\s*/, (_, sign) => words(sign))}`;
}

function Row({ id, action, tool, effect, conditions, scope, notes }: PolicyView) {
  const when = Object.entries(conditions).map(inWords).join(" and ");
  const narrowed = [effect && `only ${EFFECTS[effect]}`, when && `when ${when}`].filter(Boolean);
  return (
    <li class="row actions">
      <p>
        <span class={`tag ${LOOKS[action]}`}>{ACTIONS[action]}</span> <strong>{tool}</strong>{" "}
        {narrowed.join(", ")} <ScopeTag scope={scope} />
        {notes.map((note) => (
          <span key={note} class="hint">
            <br />
            {note}
          </span>
        ))}
      </p>
      {mayChange(scope) && (
        <Remove
          name={`policy “${[ACTIONS[action], tool, ...narrowed].join(" ")}”`}
          path={inScope(`/policies/${id}`, scope)}
        >
          {action === "allow" ? "These calls may ask again." : "These calls may then run unasked."}
        </Remove>
      )}
    </li>
  );
}
