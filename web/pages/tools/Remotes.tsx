import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import type { RemoteView } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";

export function Remotes() {
  const { data, error, load } = useResource("/remotes", "sources");
  const remotes = data?.remotes ?? [];
  return (
    <>
      <Problem text={error} retry={load} />
      {!!remotes.length && (
        <ul class="card entries">
          {remotes.map((remote) => <Row key={remote.name} remote={remote} reload={load} />)}
        </ul>
      )}
      <details class="fold">
        <summary>Use the tools that another Gofer shares</summary>
        {/* After a success, a new key empties the form, including its token. */}
        <Form
          key={remotes.length}
          action="Add Gofer"
          done="Added."
          submit={({ name, url, token }) => api("POST", "/remotes", { name, url, token })}
        >
          <Field label="What to call it" name="name" required />
          <Field label="Its address" name="url" type="url" required />
          <Field
            label="Your token there"
            name="token"
            type="password"
            hint="Make one on its Tools page, under Other apps."
            required
          />
        </Form>
      </details>
    </>
  );
}

function Row({ remote, reload }: { remote: RemoteView; reload: () => Promise<void> }) {
  const { name, url, problem, sources } = remote;
  const shared = sources.map((source) => `${source.name} (${source.scope})`).join(", ");
  return (
    <li>
      <div class="row actions">
        <p>
          <strong>{name}</strong> <span class="hint">{url}</span>
          <br />
          <span class="hint">{shared || "It shares nothing with you yet."}</span>
        </p>
        <Action
          look="small"
          label={`Refresh ${name}`}
          does={() => api("POST", `/remotes/${name}/refresh`).catch(reload)}
        >
          Refresh
        </Action>
        <Remove name={name} path={`/remotes/${name}`}>Its tools and its token go with it.</Remove>
      </div>
      <Problem text={problem ?? ""} />
    </li>
  );
}
