import { useSignal } from "@preact/signals";
import type { Card } from "../types/cards.ts";
import { Action } from "../ui/Action.tsx";
import { Code } from "../ui/Code.tsx";
import { Field } from "../ui/Field.tsx";
import { Form } from "../ui/Form.tsx";
import { Icon } from "../ui/Icon.tsx";
import { decide, isMail } from "./decide.ts";
import { DraftEditor } from "./DraftEditor.tsx";
import { DraftView } from "./DraftView.tsx";

const STATUS: Record<Card["status"], [text: string, look: string]> = {
  waiting: ["Waiting for you", "stopped"],
  approved: ["Approved", "done"],
  used: ["Approved", "done"],
  sending: ["Sending…", "done"],
  sent: ["Sent", "done"],
  unknown: ["May have been sent", "failed"],
  gone: ["No longer a draft", ""],
  declined: ["Declined", ""],
  withdrawn: ["Withdrawn", ""],
  expired: ["Expired", ""],
};

export function CardView({ card }: { card: Card }) {
  const mode = useSignal<"view" | "edit" | "comment">("view");
  const open = card.status === "waiting" || card.status === "unknown";
  const [status, look] = STATUS[card.status];
  const close = () => mode.value = "view";
  const editing = open && mode.value === "edit";
  return (
    <div class={open ? "card request open" : "card request"} data-status={card.status}>
      <p class="row heading">
        <Icon name={isMail(card) ? "mail" : "plug"} />
        <strong>{isMail(card) ? "Mail" : card.fact ? "Memory" : card.tool}</strong>
        <span class={`tag ${look}`}>{status}</span>
      </p>
      {card.problem && <p class="problem">{card.problem}</p>}
      {editing
        ? <DraftEditor card={card} close={close} />
        : isMail(card)
        ? <DraftView card={card} />
        : <Request card={card} />}
      {card.comment && <p class="hint">You said: {card.comment}</p>}
      {open && mode.value === "view" && <Choices card={card} choose={(to) => mode.value = to} />}
      {open && mode.value === "comment" && (
        <Form
          action="Decline"
          cancel={close}
          submit={({ comment }) => decide(card, "decline", { comment }).then(close)}
        >
          <Field label="What should happen instead? (optional)" name="comment" />
        </Form>
      )}
    </div>
  );
}

function Request({ card }: { card: Card }) {
  return (
    <>
      <p>{card.title}</p>
      {card.fact ? <p class="plain letter" dir="auto">{card.fact}</p> : <Code text={card.text!} />}
      {card.why && card.status === "waiting" && (
        <p class="hint">{card.site && `This goes to ${card.site}. `}{card.why}</p>
      )}
    </>
  );
}

function Choices({ card, choose }: { card: Card; choose: (mode: "edit" | "comment") => void }) {
  const doubted = card.status === "unknown";
  const button = (text: string, mode: "edit" | "comment") => (
    <button
      type="button"
      class="button"
      onClick={() => choose(mode)}
    >
      {text}
    </button>
  );
  return (
    // The key drops an old failure when the card is shown anew.
    <div class="row actions" key={card.digest}>
      <Action look={doubted ? "" : "primary"} does={() => decide(card, "approve")}>
        {doubted ? "Send again" : isMail(card) ? "Send" : "Approve"}
      </Action>
      {card.always && !card.standing && (
        <Action does={() => decide(card, "approve", { always: true })}>Always allow this</Action>
      )}
      {isMail(card) && !doubted && button("Edit", "edit")}
      {isMail(card)
        ? (
          <Action does={() => decide(card, "decline")}>
            {doubted ? "Leave it" : card.foreign ? "Don’t send" : "Discard"}
          </Action>
        )
        : button("Decline…", "comment")}
    </div>
  );
}
