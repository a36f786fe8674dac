import type { ConnectionList } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Remove } from "../../ui/Remove.tsx";
import { Section } from "../../ui/Sections.tsx";
import { isGoogle, signIn } from "./Google.tsx";

const KINDS: Record<string, string> = {
  gmail: "Gmail",
  googlecalendar: "Google Calendar",
  ics: "Subscribed calendar",
  imap: "IMAP",
  configured: "IMAP, from the server’s settings",
  sample: "Sample mailbox",
};

export function Accounts({ accounts }: { accounts: ConnectionList["connections"] }) {
  return (
    <Section title="Connected">
      <ul class="card accounts">
        {accounts.map(({ id, kind, name, status }) => (
          <li key={id} class="row actions">
            <p>
              <strong>{name}</strong> <span class="hint">{KINDS[kind] ?? kind}</span>{" "}
              {status === "expired" && <span class="tag failed">sign-in expired</span>}
            </p>
            {status === "expired" && isGoogle(kind) && (
              <Action
                look="small primary"
                does={() => signIn(kind)}
              >
                Reconnect
              </Action>
            )}
            {kind !== "configured" && kind !== "sample" && (
              <Remove action="Disconnect" name={name} path={`/connections/${id}`}>
                Gofer deletes its sign-in, and can’t use it until you connect it again. Nothing in
                the account itself is deleted.
              </Remove>
            )}
          </li>
        ))}
      </ul>
    </Section>
  );
}
