import { Fragment } from "preact";
import type { CardField, CardView } from "../types/openapi.d.ts";
import { Code } from "../ui/Code.tsx";
import { ExactText } from "./ExactText.tsx";
import type { CardKind } from "./kinds.ts";

/** A call to a service, with every one of its arguments. */
export const callCard: CardKind = {
  icon: "plug",
  heading: (card) => card.action,
  Content: CallView,
  approve: "Approve",
};

function CallView({ card }: { card: CardView }) {
  const place = card.service && card.site
    ? `${card.service} (${card.site})`
    : card.service ?? card.site;
  const more = card.title?.replace(`${card.action}`, "").replace(/^\.\s*/, "");
  return (
    <>
      {more && <p class="hint">{card.title!.startsWith(card.action!) ? more : card.title}</p>}
      {card.fields?.length ? <Fields fields={card.fields} /> : <p>It takes no details.</p>}
      {place && <p class="hint">This goes to {place}.</p>}
      {card.why && <p class="hint">{card.why}</p>}
      <details>
        <summary class="hint">Exact arguments</summary>
        <Code text={`${card.tool} ${card.text}`} />
      </details>
    </>
  );
}

function Fields({ fields }: { fields: CardField[] }) {
  // The items of a plain list need no numbers to be told apart.
  const isPlainList = fields.every(({ label, value }) => /^\d+\.$/.test(label) && value);
  if (isPlainList && fields.every(({ label }, at) => label === `${at + 1}.`)) {
    return (
      <ul class={fields.length > 1 ? "values" : "values single"}>
        {fields.map(({ label, value }) => (
          <li key={label} dir="auto">
            <ExactText text={value!} />
          </li>
        ))}
      </ul>
    );
  }
  return (
    <dl class="fields">
      {fields.map(({ label, hint, value, fields }, at) => (
        <Fragment key={at}>
          <dt>
            <ExactText text={label} /> {hint && <span class="hint">{hint}</span>}
          </dt>
          <dd dir="auto">{fields ? <Fields fields={fields} /> : <ExactText text={value!} />}</dd>
        </Fragment>
      ))}
    </dl>
  );
}
