import { api } from "../lib/api.ts";
import type { Card } from "../types/cards.ts";

/** The digest is that of the card on screen, so a newer version is never approved unseen. */
export function decide(
  { id, digest }: Card,
  decision: "approve" | "decline",
  more: { comment?: string; always?: boolean } = {},
) {
  return api("POST", `/approvals/${id}`, { decision, digest, ...more });
}

export const isOpen = ({ status, left }: Card) =>
  status === "waiting" || (status === "unknown" && !left);
