import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { IdentityView } from "../../types/openapi.d.ts";
import { ConfirmedAction } from "../../ui/ConfirmedAction.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";

/** The person's name, addresses and signatures, as Gofer found them and for them to correct. */
export function Identity() {
  const { data, error, load } = useResource("/identity", "identity");
  if (!data) return <Problem text={error} retry={load} />;
  const { name, mailboxes, other_addresses } = data;
  const others = other_addresses.join("\n");
  const save = (values: Values) => api("PATCH", "/identity", changes(data, values)).then(load);
  const reset = () => api("DELETE", "/identity").then(load);

  // Each field is keyed by its value, so that it follows the server and the others keep their text.
  return (
    <div class="stack">
      <Form action="Save details" submit={save} done="Saved.">
        <p class="muted">{origin(mailboxes)}</p>
        <Field key={`name ${name}`} label="Your name" name="name" value={name} />
        <Field
          key={`addresses ${others}`}
          label={mailboxes.length ? "Your other addresses" : "Your addresses"}
          name="addresses"
          value={others}
          rows={2}
          hint="One on each line. A reply to all leaves them out."
        />
        {mailboxes.map(({ address, signature }) => (
          <Field
            key={`${address} ${signature}`}
            label={`Signature for ${address}`}
            name={`signature ${address}`}
            value={signature}
            rows={4}
            hint="It goes under each draft. Leave it empty for none."
          />
        ))}
      </Form>
      {data.is_corrected && (
        <div>
          <ConfirmedAction
            action="Drop my corrections"
            label="Drop my corrections"
            look="link"
            does={reset}
          >
            Gofer goes back to what it finds in your sent mail.
          </ConfirmedAction>
        </div>
      )}
    </div>
  );
}

function origin(mailboxes: IdentityView["mailboxes"]): string {
  if (!mailboxes.length) return "Once a mailbox is connected, Gofer finds these in your sent mail.";
  return mailboxes.every((mailbox) => mailbox.is_learned)
    ? "Gofer takes these from your sent mail. What you correct here stays as you wrote it."
    : "Gofer has yet to read your sent mail for these. What you write here stays as you wrote it.";
}

/** Only what differs is sent, so that Gofer goes on learning the rest. */
function changes(shown: IdentityView, values: Values) {
  const typed = values.addresses.split(/[\n,;]/).map((line) => line.trim()).filter(Boolean);
  const signatures = shown.mailboxes
    .filter(({ address, signature }) => values[`signature ${address}`] !== signature)
    .map(({ address }) => [address, values[`signature ${address}`]]);
  return {
    name: values.name === shown.name ? null : values.name,
    signatures: Object.fromEntries(signatures),
    add_addresses: typed.filter((address) => !shown.other_addresses.includes(address)),
    remove_addresses: shown.other_addresses.filter((address) => !typed.includes(address)),
  };
}
