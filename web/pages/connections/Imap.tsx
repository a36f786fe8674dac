import { api } from "../../lib/api.ts";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import type { AccountProvider } from "./providers.ts";

export const imapProvider: AccountProvider = {
  title: "Any mailbox",
  Connect: Imap,
  kinds: { imap: "IMAP", configured: "IMAP, from the server’s settings" },
};

const ICLOUD = ["imap.mail.me.com", "smtp.mail.me.com:587"];
const SERVERS: Record<string, string[]> = {
  "icloud.com": ICLOUD,
  "me.com": ICLOUD,
  "yahoo.com": ["imap.mail.yahoo.com", "smtp.mail.yahoo.com"],
  "gmail.com": ["imap.gmail.com", "smtp.gmail.com"],
  "fastmail.com": ["imap.fastmail.com", "smtp.fastmail.com"],
};

function connect(values: Values) {
  const { address, password, user } = values;
  const known = SERVERS[address.split("@").pop()!.toLowerCase()] ?? [];
  const servers = {
    imap_server: values.imap_server || known[0],
    smtp_server: values.smtp_server || known[1],
  };
  if (!servers.imap_server || !servers.smtp_server) {
    throw new Error("Gofer doesn’t know this provider’s servers. Fill in both.");
  }
  return api("POST", "/connections/imap", { address, password, user, ...servers });
}

function Imap() {
  return (
    <details class="fold">
      <summary>Connect with an app password</summary>
      <Form action="Connect mailbox" submit={connect} done="Connected.">
        <Field label="Mail address" name="address" type="email" required />
        <Field label="App password" name="password" type="password" required />
        <Field
          label="IMAP server"
          name="imap_server"
          hint="host or host:port. Leave both servers blank for Gmail, iCloud, Yahoo or Fastmail."
        />
        <Field label="SMTP server" name="smtp_server" />
        <Field label="User name" name="user" hint="Only if it is not your address." />
      </Form>
    </details>
  );
}
