import { useState } from "preact/hooks";
import { api } from "../lib/api.ts";
import type { Card } from "../types/cards.ts";
import { Field } from "../ui/Field.tsx";
import { Form, type Values } from "../ui/Form.tsx";

/** Splits at commas and semicolons outside quotes. */
function people(text: string): string[] {
  return (text.match(/(?:"[^"]*"|[^,;])+/g) ?? []).map((one) => one.trim()).filter(Boolean);
}

export function DraftEditor({ card, close }: { card: Card; close: () => void }) {
  const [{ arguments: draft, digest }] = useState(card);

  async function save({ to, cc, bcc, subject, body }: Values) {
    const lists = { to: people(to), cc: people(cc), bcc: people(bcc) };
    await api("PATCH", `/approvals/${card.id}`, { digest, ...lists, subject, body });
    close();
  }

  return (
    <Form action="Save draft" submit={save} cancel={close}>
      <Field label="To" name="to" value={draft.to.join(", ")} />
      <Field label="Cc" name="cc" value={draft.cc.join(", ")} />
      <Field label="Bcc" name="bcc" value={draft.bcc.join(", ")} />
      <Field label="Subject" name="subject" value={draft.subject} />
      <Field label="Body" name="body" value={draft.body} rows={8} />
    </Form>
  );
}
