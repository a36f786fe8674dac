import { Fragment } from "preact";
import { fileSize } from "../lib/format.ts";
import type { Card } from "../types/cards.ts";

/** Never shortened or scrolled inside: what is approved must all be in view. */
export function DraftView({ card }: { card: Card }) {
  const draft = card.arguments;
  const lists = { To: draft.to, Cc: draft.cc, Bcc: draft.bcc, "Reply to": draft.replyTo ?? [] };
  const isNew = (person: string) =>
    card.new_recipients?.includes(person.replace(/^.*<|>$/g, "").toLowerCase());
  return (
    <>
      <dl class="facts">
        <dt>From</dt>
        <dd>{draft.from}</dd>
        {Object.entries(lists).filter(([, people]) => people.length).map(([label, people]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>
              {people.map((person) => (
                <div key={person}>
                  <bdi>{person}</bdi>{" "}
                  {isNew(person) && <span class="tag stopped">new recipient</span>}
                </div>
              ))}
            </dd>
          </Fragment>
        ))}
        <dt>Subject</dt>
        <dd dir="auto">
          <strong>{draft.subject || "(no subject)"}</strong>
        </dd>
      </dl>
      <p class="plain letter" dir="auto">{draft.body}</p>
      {draft.formattedBody !== undefined && (
        <>
          <p class="hint">Its formatted version, which most people will see, reads:</p>
          <p class="plain letter" dir="auto">{draft.formattedBody}</p>
        </>
      )}
      {draft.attachments.map(({ name, size }) => (
        <p key={name} class="attachment">
          Attached: <bdi>{name}</bdi> <span class="hint">{fileSize(size)}</span>
        </p>
      ))}
    </>
  );
}
