import { api } from "../../lib/api.ts";
import { connections } from "../../state/server.ts";
import type { ConnectionList } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { SecretForm } from "../../ui/SecretForm.tsx";
import type { AccountProvider } from "./providers.ts";

export const googleProvider: AccountProvider = {
  title: "Google",
  Connect: Google,
  hasMail: true,
  kinds: { gmail: "Gmail", googlecalendar: "Google Calendar" },
  reconnect: signIn,
};

async function signIn(kind: string) {
  const path = kind === "gmail" ? "/gmail/connect" : "/calendar/connect";
  location.href = (await api("POST", path)).redirect_url;
}

async function saveKey(key: string) {
  await api("PUT", "/connections/composio-key", { key });
  await connections.load();
}

function Google({ data }: { data: ConnectionList }) {
  const keyForm = <SecretForm label="Composio key" action="Save key" submit={saveKey} />;
  return (
    <div class="stack">
      <p class="muted">
        Your mail passes through Composio, a third party, which keeps logs of it for a year unless
        you pay for zero retention. To avoid that, connect Gmail by its address, with an app
        password.
      </p>
      {data.has_composio_key
        ? (
          <div class="row actions">
            <Action look="primary" does={() => signIn("gmail")}>Connect Gmail</Action>
            <Action does={() => signIn("googlecalendar")}>Connect Google Calendar</Action>
          </div>
        )
        : (
          <>
            {keyForm}
            <p class="hint">Make one at composio.dev, with the “Proxy execute” permission.</p>
          </>
        )}
      {data.has_composio_key && !data.composio_key_is_fixed && (
        <details class="fold">
          <summary>Change the Composio key</summary>
          {keyForm}
        </details>
      )}
    </div>
  );
}
