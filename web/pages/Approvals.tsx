import { useSignal } from "@preact/signals";
import { CardView } from "../cards/CardView.tsx";
import { decide, isMail } from "../cards/decide.ts";
import { approvals, openCards } from "../state/server.ts";
import type { Card } from "../types/cards.ts";
import { Action } from "../ui/Action.tsx";
import { Icon } from "../ui/Icon.tsx";
import { Page } from "../ui/Page.tsx";
import { Problem } from "../ui/Problem.tsx";

export function Approvals() {
  // By digest, so that a card which changes after it was ticked is no longer ticked.
  const ticked = useSignal<string[]>([]);
  const cards = openCards.value;
  const chosen = cards.filter(({ digest }) => ticked.value.includes(digest));

  function tick({ digest }: Card, on: boolean) {
    ticked.value = on ? [...ticked.value, digest] : ticked.value.filter((one) => one !== digest);
  }

  return (
    <Page title="Approvals" lead="Nothing leaves until you say so.">
      <Problem text={approvals.error.value} retry={approvals.load} />
      {approvals.data.value && !cards.length && (
        <div class="empty">
          <span class="medallion">
            <Icon name="check" />
          </span>
          <h2>Nothing is waiting</h2>
          <p>Drafts, and anything else that would reach other people, will wait here for you.</p>
        </div>
      )}
      <div class="stack">
        {cards.map((card) => (
          <div key={card.id}>
            {cards.length > 1 && card.status === "waiting" && (
              <label class="row tick">
                <input
                  type="checkbox"
                  checked={chosen.includes(card)}
                  onChange={(event) => tick(card, event.currentTarget.checked)}
                />
                Select {isMail(card) ? `“${card.arguments.subject}”` : card.tool}
              </label>
            )}
            <CardView card={card} />
          </div>
        ))}
      </div>
      {chosen.length > 0 && (
        <div class="row actions together">
          <Action look="primary" does={() => Promise.all(chosen.map((c) => decide(c, "approve")))}>
            {chosen.every(isMail) ? "Send" : "Approve"} {chosen.length} selected
          </Action>
        </div>
      )}
    </Page>
  );
}
