import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import { status } from "../../state/server.ts";
import { Field } from "../../ui/Field.tsx";
import { Form } from "../../ui/Form.tsx";
import { Remove } from "../../ui/Remove.tsx";

export function Workspaces() {
  const names = useResource("/people", "people").data?.workspaces ?? [];
  return (
    <>
      <p class="muted">
        A service or a policy can be shared with everyone, or with a workspace such as Sales.
      </p>
      {!!names.length && (
        <ul class="card accounts">
          {names.map((name) => (
            <li key={name} class="row actions">
              <p>{name}</p>
              <Remove name={name} path={`/workspaces/${encodeURIComponent(name)}`}>
                Its policies go with it.
              </Remove>
            </li>
          ))}
        </ul>
      )}
      <Form
        key={names.length}
        action="Add workspace"
        submit={({ name }) => api("POST", "/workspaces", { name }).then(status.load)}
      >
        <Field label="New workspace" name="name" required />
      </Form>
    </>
  );
}
