import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import type { FoundServers } from "../../types/openapi.d.ts";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { ImapSignIn } from "./ImapSignIn.tsx";
import type { AccountProvider } from "./providers.ts";

export const imapProvider: AccountProvider = {
  title: "Any mailbox",
  Connect: Imap,
  hasMail: true,
  kinds: { imap: "IMAP", configured: "IMAP, from the server’s settings" },
};

/** Asks for the address first, so that the person sees the servers before giving a password. */
function Imap() {
  const lookup = useSignal<{ address: string; found: FoundServers | null } | null>(null);
  const connected = useSignal("");

  async function find({ address }: Values) {
    connected.value = "";
    const { found } = await api("POST", "/connections/imap/lookup", { address });
    lookup.value = { address: address.trim(), found };
  }

  function finish() {
    connected.value = lookup.value!.address;
    lookup.value = null;
  }

  return (
    <div class="stack">
      {lookup.value
        ? <ImapSignIn {...lookup.value} onDone={finish} onBack={() => lookup.value = null} />
        : (
          <Form action="Find my mailbox" submit={find}>
            <Field
              label="Mail address"
              name="address"
              type="email"
              hint="Gofer talks to your provider directly, with no other service in between."
              required
            />
          </Form>
        )}
      <p class="hint" role="status">{connected.value && `${connected.value} is connected.`}</p>
    </div>
  );
}
