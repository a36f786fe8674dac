import { Fragment } from "preact";
import { API } from "../lib/api.ts";
import { fileSize } from "../lib/format.ts";
import type { CardView } from "../types/openapi.d.ts";
import { isOpen } from "./decide.ts";
import { ExactText } from "./ExactText.tsx";

/** A draft in full. It is never shortened or scrolled, so that all that is approved is in view. */
export function DraftView({ card }: { card: CardView }) {
  const draft = card.shown!;
  const lists = { To: draft.to, Cc: draft.cc, Bcc: draft.bcc, "Reply to": draft.replyTo ?? [] };
  const isAmong = (addresses: string[] | undefined, person: string) =>
    addresses?.some((one) => one.toLowerCase() === person.replace(/^.*<|>$/g, "").toLowerCase());
  return (
    <>
      <dl class="facts">
        <dt>From</dt>
        <dd>
          <ExactText text={draft.from} />
        </dd>
        {Object.entries(lists).filter(([, people]) => people.length).map(([label, people]) => (
          <Fragment key={label}>
            <dt>{label}</dt>
            <dd>
              {people.map((person) => (
                <div key={person}>
                  <bdi>
                    <ExactText text={person} />
                  </bdi>{" "}
                  {isAmong(card.refused, person)
                    ? <span class="tag failed">refused</span>
                    : isAmong(card.new_recipients, person) && (
                      <span class="tag stopped">new recipient</span>
                    )}
                </div>
              ))}
            </dd>
          </Fragment>
        ))}
        <dt>Subject</dt>
        <dd dir="auto">
          <strong>
            <ExactText text={draft.subject || "(no subject)"} />
          </strong>
        </dd>
      </dl>
      <p class="plain letter" dir="auto">
        <ExactText text={draft.body} />
      </p>
      {draft.formattedBody !== undefined && (
        <>
          <p class="hint">Its formatted version, which most people will see, reads:</p>
          <p class="plain letter" dir="auto">
            <ExactText text={draft.formattedBody} />
          </p>
        </>
      )}
      {draft.attachments.map(({ name, type, size }, number) => (
        <p key={name} class="attachment">
          Attached: <Opens card={card} path={`attachments/${number}`} text={name} />{" "}
          <span class="hint">{type}, {typeof size === "number" ? fileSize(size) : size}</span>
          {isOpen(card) && card.marked_files?.includes(number) && (
            <span class="warning">
              It holds characters or spaces that can’t be seen.{" "}
              <Opens card={card} path={`attachments/${number}`} text="Show them" marked />
            </span>
          )}
        </p>
      ))}
      {draft.extras && (
        <>
          <p class="hint">This also goes with it:</p>
          <dl class="fields">
            {draft.extras.map(({ name, value }, at) => (
              <Fragment key={at}>
                <dt>
                  <ExactText text={name} />
                </dt>
                <dd dir="auto">
                  <ExactText text={value} />
                </dd>
              </Fragment>
            ))}
          </dl>
        </>
      )}
      {card.foreign && isOpen(card) && (
        <p class="hint">
          <Opens card={card} path="source" text="Open the whole message as text" />
        </p>
      )}
    </>
  );
}

/** A link to a part of the draft. It carries the digest, so it opens this version or nothing. */
function Opens(
  { card, path, text, marked }: { card: CardView; path: string; text: string; marked?: boolean },
) {
  if (!isOpen(card)) return <bdi>{text}</bdi>;
  const query = `digest=${card.digest}${marked ? "&marked=true" : ""}`;
  return (
    <a href={`${API}/approvals/${card.id}/${path}?${query}`} target="_blank" rel="noreferrer">
      <bdi>{text}</bdi>
    </a>
  );
}
