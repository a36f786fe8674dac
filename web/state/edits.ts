// What the person has typed into a draft's card and not saved. Each tab keeps its own edit.

import { computed } from "@preact/signals";
import { stored, tab } from "../lib/stored.ts";
import type { CardView, DraftContent } from "../types/openapi.d.ts";

export const LABELS = { to: "To", cc: "Cc", bcc: "Bcc", subject: "Subject", body: "Body" };
export type Name = keyof typeof LABELS;
export type Texts = Record<Name, string>;

export interface Edit {
  card: string;
  tab: string;
  /** The draft as it was when the edit began. */
  base: Texts;
  /** Only the fields that were changed, so that the others follow a revision. */
  changes: Partial<Texts>;
}

const edits = stored<Edit[]>("edits", []);

/** The ids of the cards that have an unsaved edit, in any tab. */
export const unsaved = computed(() => [...new Set(edits.value.map((edit) => edit.card))]);

export const ownEdit = ({ id }: CardView) =>
  edits.value.find((edit) => edit.card === id && edit.tab === tab);

export const editsOf = ({ id }: CardView) => edits.value.filter((edit) => edit.card === id);

export function textsOf(card: CardView): Texts {
  const { to, cc, bcc, subject, body } = card.arguments as DraftContent; // Only drafts are edited.
  return { to: to.join(", "), cc: cc.join(", "), bcc: bcc.join(", "), subject, body };
}

/** The fields of `texts` that differ from the saved draft. */
export function changesTo(card: CardView, texts: Partial<Texts>): Partial<Texts> {
  const saved = textsOf(card);
  const changed = Object.entries(texts).filter(([name, text]) => text !== saved[name as Name]);
  return Object.fromEntries(changed);
}

export function keep(card: CardView, texts: Texts) {
  const old = ownEdit(card), changes = changesTo(card, texts);
  const edit = { card: card.id, tab, base: old?.base ?? textsOf(card), changes };
  const others = edits.value.filter((one) => one !== old);
  edits.value = Object.keys(changes).length ? [...others, edit] : others;
}

/** After a save, turns whatever was typed meanwhile into an edit of the saved draft. */
export function rebase(saved: CardView) {
  const own = ownEdit(saved);
  edits.value = edits.value.map((one) => one === own ? { ...one, base: textsOf(saved) } : one);
}

export function discard(edit: Edit | undefined) {
  edits.value = edits.value.filter((one) => one !== edit);
}

export function takeOver(edit: Edit) {
  edits.value = edits.value.map((one) => one === edit ? { ...one, tab } : one);
}
