import type { CardView } from "../types/openapi.d.ts";
import { ExactText } from "./ExactText.tsx";
import type { CardKind } from "./kinds.ts";

/** A proposal to remember something. */
export const factCard: CardKind = {
  icon: "plug",
  heading: () => "Memory",
  name: (card) => `“${card.fact}”`,
  Content: FactView,
  approve: "Approve",
};

function FactView({ card }: { card: CardView }) {
  return (
    <>
      <p>{card.title}</p>
      <p class="plain letter" dir="auto">
        <ExactText text={card.fact!} />
      </p>
    </>
  );
}
