import { useSignal, useSignalEffect } from "@preact/signals";
import { api } from "../lib/api.ts";
import { typing } from "../state/conversation.ts";
import { Action } from "../ui/Action.tsx";

const SLOW_MS = 15_000;

/** The Stop button while a reply is being written. It is outside the log, so it does not move. */
export function StopReply() {
  const slow = useSignal(false);
  useSignalEffect(() => {
    slow.value = false;
    if (typing.value === null) return;
    const timer = setTimeout(() => slow.value = true, SLOW_MS);
    return () => clearTimeout(timer);
  });
  if (typing.value === null) return null;
  return (
    <div class="row actions waiting">
      <p class="hint" role="status">
        {slow.value && "The model is taking longer than usual. You can wait, or stop and retry."}
      </p>
      <Action look="small" does={() => api("POST", "/chat/stop")}>Stop</Action>
    </div>
  );
}
