import { useSignalEffect } from "@preact/signals";
import { Composer } from "../chat/Composer.tsx";
import { Log } from "../chat/Log.tsx";
import { SpendingHold } from "../chat/SpendingHold.tsx";
import { Suggestions } from "../chat/Suggestions.tsx";
import { ActiveRuns } from "../chat/ActiveRuns.tsx";
import { ModelKeyForm } from "../setup/ModelKeyForm.tsx";
import { Walk } from "../setup/Walk.tsx";
import { loaded, messages, unread } from "../state/conversation.ts";
import { connections, openCards } from "../state/server.ts";
import type { ServerStatus } from "../types/openapi.d.ts";

const FIRST_ASKS = ["What in my inbox needs my attention?", "Who is waiting for a reply from me?"];

export function Chat({ status }: { status: ServerStatus }) {
  useSignalEffect(() => {
    if (unread.value) unread.value = 0;
  });
  const isEmpty = loaded.value && !messages.value.length;
  const hasAccount = !!connections.data.value?.connections.length;
  const isSettingUp = isEmpty && status.setup_step !== "done" && !status.demo;
  return (
    <div class="chat">
      <h1 class="unseen">Chat</h1>
      {isSettingUp ? <Walk status={status} /> : <Log />}
      <div class="dock column">
        {status.model.needs_key && loaded.value && !isSettingUp && (
          <section class="card needs-key">
            <h2>Gofer needs a model key to answer</h2>
            <ModelKeyForm model={status.model} />
            {status.is_owner && <a class="hint" href="#/settings">Use another model server</a>}
          </section>
        )}
        <SpendingHold />
        <SeveralWaiting />
        <ActiveRuns />
        {status.demo && <Suggestions texts={status.demo.suggestions} />}
        {isEmpty && !isSettingUp && !status.demo && hasAccount && (
          <Suggestions
            texts={FIRST_ASKS}
          />
        )}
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
