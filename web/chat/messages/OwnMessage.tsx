import type { MessageView } from "../../types/openapi.d.ts";
import { Time } from "./Time.tsx";

export function OwnMessage({ message }: { message: MessageView }) {
  return (
    <div class="own">
      <span class="unseen">You:</span>
      {message.content && <p class="plain" dir="auto">{message.content}</p>}
      <Time at={message.timestamp} />
    </div>
  );
}
