import { api } from "../../lib/api.ts";
import { connections } from "../../state/server.ts";
import type { ConnectionList } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { SecretForm } from "../../ui/SecretForm.tsx";

const CONNECT = { gmail: "/gmail/connect", googlecalendar: "/calendar/connect" } as const;

export const isGoogle = (kind: string): kind is keyof typeof CONNECT => kind in CONNECT;

export async function signIn(kind: keyof typeof CONNECT) {
  location.href = (await api("POST", CONNECT[kind])).redirect_url;
}

async function saveKey(key: string) {
  await api("PUT", "/connections/composio-key", { key });
  await connections.load();
}

export function Google({ data }: { data: ConnectionList }) {
  const keyForm = <SecretForm label="Composio key" action="Save key" submit={saveKey} />;
  return (
    <div class="stack">
      <p class="muted">
        Your mail passes through Composio, a third party, which keeps logs of it for a year unless
        you pay for zero retention. To avoid that, use an app password below.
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
