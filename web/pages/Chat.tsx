import { useSignalEffect } from "@preact/signals";
import { Composer } from "../chat/Composer.tsx";
import { Log } from "../chat/Log.tsx";
import { SpendingHold } from "../chat/SpendingHold.tsx";
import { Suggestions } from "../chat/Suggestions.tsx";
import { ActiveRuns } from "../chat/ActiveRuns.tsx";
import { unread } from "../state/conversation.ts";
import { openCards } from "../state/server.ts";
import type { ServerStatus } from "../types/openapi.d.ts";
import { ModelKeyForm } from "../ui/ModelKeyForm.tsx";

export function Chat({ status }: { status: ServerStatus }) {
  useSignalEffect(() => {
    if (unread.value) unread.value = 0;
  });
  return (
    <div class="chat">
      <h1 class="unseen">Chat</h1>
      <Log />
      <div class="dock column">
        {status.model.needs_key && (
          <section class="card needs-key">
            <h2>Gofer needs a model key to answer</h2>
            <ModelKeyForm baseUrl={status.model.base_url} />
          </section>
        )}
        <SpendingHold />
        <SeveralWaiting />
        <ActiveRuns />
        {status.demo && <Suggestions texts={status.demo.suggestions} />}
        <Composer limit={status.max_message_chars} />
      </div>
    </div>
  );
}

function SeveralWaiting() {
  const { length } = openCards.value;
  if (length < 2) return null;
  return (
    <p class="hint several">
      {length} cards are waiting. <a href="#/approvals">Review them together</a>
    </p>
  );
}
