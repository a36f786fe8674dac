import type { ComponentType } from "preact";
import type { Message } from "../../types.ts";
import { CardView } from "../../cards/CardView.tsx";
import { FailedReply } from "./FailedReply.tsx";
import { Note } from "./Note.tsx";
import { OwnMessage } from "./OwnMessage.tsx";
import { Reminder } from "./Reminder.tsx";
import { Reply } from "./Reply.tsx";

const VIEWS: Record<Message["kind"], ComponentType<{ message: Message }>> = {
  message: OwnMessage,
  reply: Reply,
  reminder: Reminder,
  note: Note,
  error: FailedReply,
  card: ({ message }) => <CardView card={message.card!} />,
};

export function Entry({ message }: { message: Message }) {
  if (message.kind === "card" && !message.card) return null;
  // A tab left open across an upgrade can meet a kind that it does not know.
  const View = VIEWS[message.kind] ?? Note;
  return (
    <article data-kind={message.kind}>
      <View message={message} />
    </article>
  );
}
