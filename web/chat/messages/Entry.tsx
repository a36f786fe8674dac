import { computed } from "@preact/signals";
import { scrollByPage } from "../../lib/tapGuard.ts";
import { query } from "../../state/address.ts";
import { following } from "../scroll.ts";
import type { ComponentType } from "preact";
import type { MessageView } from "../../types/openapi.d.ts";
import { ApprovalCard } from "../../cards/ApprovalCard.tsx";
import { ToolView } from "../views/ToolView.tsx";
import { Alert } from "./Alert.tsx";
import { FailedReply } from "./FailedReply.tsx";
import { Note } from "./Note.tsx";
import { OwnMessage } from "./OwnMessage.tsx";
import { Reminder } from "./Reminder.tsx";
import { Reply } from "./Reply.tsx";
import { FileMessage, Files } from "./Files.tsx";

const VIEWS: Record<MessageView["kind"], ComponentType<{ message: MessageView }>> = {
  message: OwnMessage,
  reply: Reply,
  reminder: Reminder,
  alert: Alert,
  note: Note,
  file: FileMessage,
  view: ToolView,
  error: FailedReply,
  card: ({ message }) => <ApprovalCard card={message.card!} />,
};

/** The message that a notification's link names. */
const linked = computed(() => Number(query.value.get("message")));

function reveal(element: HTMLElement | null) {
  if (!element) return;
  following.value = false;
  requestAnimationFrame(() => scrollByPage(() => element.scrollIntoView({ block: "center" })));
}

export function Entry({ message }: { message: MessageView }) {
  if (message.kind === "card" && !message.card) return null;
  // A tab left open across an upgrade can meet a kind that it does not know.
  const View = VIEWS[message.kind] ?? Note;
  return (
    <article data-kind={message.kind} ref={linked.value === message.id ? reveal : undefined}>
      <View message={message} />
      {message.files && <Files files={message.files} />}
    </article>
  );
}
