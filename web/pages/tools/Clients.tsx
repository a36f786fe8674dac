import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { NewToken } from "../../types/openapi.d.ts";
import { Choice } from "../../ui/Choice.tsx";
import { Code } from "../../ui/Code.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";

const RIGHTS = {
  tools: "Use my tools",
  read: "Read everything",
  chat: "Chat as me",
  "approve,chat": "Chat and approve as me",
};

export function Clients() {
  const { data, error, load } = useResource("/tokens", "tokens");
  const made = useSignal("");

  async function issue({ name, rights }: Values) {
    const { token } = await api("POST", "/tokens", {
      name,
      rights: rights.split(",") as NewToken["rights"],
    });
    const endpoint = new URL("mcp", location.href);
    made.value = rights === "tools"
      ? `npx add-mcp ${endpoint} --header "Authorization: Bearer ${token}"`
      : token;
  }

  return (
    <>
      <p class="muted">
        Lend your tools to Claude, Cursor or any MCP client. Approvals still come to you.
      </p>
      <Problem text={error} retry={load} />
      {!!data?.tokens.length && (
        <ul class="card accounts">
          {data.tokens.map(({ id, name, rights }) => (
            <li key={id} class="row actions">
              <p>
                {name} <span class="hint">{rights.join(", ")}</span>
              </p>
              <Remove action="Revoke" name={name} path={`/tokens/${id}`}>
                It stops working at once. Its waiting cards are withdrawn, and its unfinished work
                is stopped.
              </Remove>
            </li>
          ))}
        </ul>
      )}
      <Form action="Make a token" submit={issue}>
        <Field label="The app’s name" name="name" required />
        <Choice label="It may" name="rights" options={RIGHTS} />
      </Form>
      {made.value && (
        <>
          <p class="hint">Give this to the app. It is shown only now.</p>
          <Code text={made.value} plain />
        </>
      )}
    </>
  );
}
