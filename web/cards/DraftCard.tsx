import { DraftEditor } from "./DraftEditor.tsx";
import { DraftView } from "./DraftView.tsx";
import type { CardKind } from "./kinds.ts";

/** A mail that waits to be sent. */
export const draftCard: CardKind = {
  icon: "mail",
  heading: () => "Mail",
  name: (card) => `“${card.shown!.subject || "(no subject)"}”`,
  Content: DraftView,
  Editor: DraftEditor,
  approve: "Send",
  decline: (card) => card.foreign ? "Don’t send" : "Discard",
  sends: true,
};
