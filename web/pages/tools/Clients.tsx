import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { Token } from "../../types.ts";
import { Action } from "../../ui/Action.tsx";
import { Code } from "../../ui/Code.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";

export function Clients() {
  const { data, error, load } = useResource<{ tokens: Token[] }>("/tokens", "tokens");
  const made = useSignal("");

  async function issue(values: Values) {
    const { token } = await api<{ token: string }>("POST", "/tokens", values);
    made.value = `npx add-mcp ${location.origin}/mcp --header "Authorization: Bearer ${token}"`;
  }

  return (
    <>
      <p class="muted">
        Lend your tools to Claude, Cursor or any MCP client. Approvals still come to you.
      </p>
      <Problem text={error} retry={load} />
      {!!data?.tokens.length && (
        <ul class="card accounts">
          {data.tokens.map(({ id, name }) => (
            <li key={id} class="row actions">
              <p>{name}</p>
              <Action
                look="small"
                label={`Revoke ${name}`}
                does={() => api("DELETE", `/tokens/${id}`)}
              >
                Revoke
              </Action>
            </li>
          ))}
        </ul>
      )}
      <Form action="Make a token" submit={issue}>
        <Field label="The app’s name" name="name" required />
      </Form>
      {made.value && (
        <>
          <p class="hint">Run this where the app is. The token is shown only now.</p>
          <Code text={made.value} />
        </>
      )}
    </>
  );
}
