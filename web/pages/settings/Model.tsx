import { api } from "../../lib/api.ts";
import { ModelForm } from "../../setup/ModelForm.tsx";
import { ModelKeyForm } from "../../setup/ModelKeyForm.tsx";
import { resources } from "../../state/server.ts";
import type { ServerStatus } from "../../types/openapi.d.ts";
import { ConfirmedAction } from "../../ui/ConfirmedAction.tsx";

/** The owner chooses the server and its models. Anyone else can only use a key of their own. */
export function Model({ status: { model, is_owner } }: { status: ServerStatus }) {
  return (
    <>
      <dl class="facts">
        <dt>Server</dt>
        <dd>{model.base_url}</dd>
        <dt>Conversation</dt>
        <dd>{model.interaction}</dd>
        <dt>Agents</dt>
        <dd>{model.execution}</dd>
      </dl>
      <div role="status">{model.key_source === "stored" && <StoredKey />}</div>
      {is_owner
        ? <ModelForm />
        : model.key_source === "environment"
        ? <p class="muted">The key is set on the server.</p>
        : <ModelKeyForm model={model} />}
    </>
  );
}

function StoredKey() {
  const remove = () => api("DELETE", "/model/key").then(resources.status.load);
  return (
    <div>
      A key is stored; saving another replaces it.{" "}
      <ConfirmedAction action="Remove key" label="Remove key" look="link" does={remove}>
        Gofer keeps no copy, so you would have to enter it again.
      </ConfirmedAction>
    </div>
  );
}
