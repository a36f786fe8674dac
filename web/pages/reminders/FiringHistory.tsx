import { Fragment } from "preact";
import { spending } from "../../lib/format.ts";
import { useResource } from "../../lib/resource.ts";
import { thisMinute } from "../../state/clock.ts";
import { calendar } from "../../state/server.ts";
import { Problem } from "../../ui/Problem.tsx";

const OUTCOMES: Record<string, string> = {
  missed: "missed while Gofer was off",
  overlapped: "left out: the last run had not finished",
  answered: "not needed: the mail had come",
  waiting: "waiting for your approval",
};

export function FiringHistory({ id }: { id: string }) {
  const { data, error } = useResource(`/triggers/${id}/firings`, "triggers");
  if (!data) return <Problem text={error} />;
  if (!data.firings.length) return <p class="hint">It has not fired yet.</p>;
  return (
    <dl class="facts">
      {data.firings.map(({ due, outcome, response, usage }, index) => (
        <Fragment key={index}>
          <dt>{calendar.value.dayAndTime(due, thisMinute.value)}</dt>
          <dd>
            <span class={`tag ${outcome}`}>{OUTCOMES[outcome] ?? outcome}</span>{" "}
            <span class="hint">{usage?.model_calls ? spending(usage) : "no model call"}</span>
            {response && <p class="plain" dir="auto">{response.slice(0, 300)}</p>}
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}
