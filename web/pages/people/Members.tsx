import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import { useAction } from "../../lib/useAction.ts";
import { status } from "../../state/server.ts";
import type { PersonChange, PersonView } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Code } from "../../ui/Code.tsx";
import { ConfirmedAction } from "../../ui/ConfirmedAction.tsx";
import { Field } from "../../ui/Field.tsx";
import { Form, type Values } from "../../ui/Form.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";

export function Members() {
  const { data, error, load } = useResource("/people", "people");
  const link = useSignal("");

  async function invite({ name, email }: Values) {
    link.value = (await api("POST", "/people", { name, email })).link;
    await status.load();
  }

  return (
    <>
      <Problem text={error} retry={load} />
      {!!data?.people.length && (
        <ul class="card entries">
          {data.people.map((one) => <Row key={one.id} person={one} workspaces={data.workspaces} />)}
        </ul>
      )}
      <Form key={link.value} action="Invite" submit={invite}>
        <Field label="Name" name="name" required />
        <Field label="Mail address" name="email" type="email" hint="Only for single sign-on." />
      </Form>
      {link.value && (
        <>
          <p class="hint">
            Give them this link{link.value.includes("join=") && ". It works once, within a week"}.
          </p>
          <Code text={link.value} plain />
        </>
      )}
    </>
  );
}

function Row({ person, workspaces }: { person: PersonView; workspaces: string[] }) {
  const { id, name, role } = person;
  const { error, run } = useAction();
  const link = useSignal("");
  const makeLink = async () => link.value = (await api("POST", `/people/${id}/link`)).link;
  const change = (values: PersonChange) => api("PATCH", `/people/${id}`, values);
  const toggled = (one: string) =>
    workspaces.filter((each) => person.workspaces.includes(each) !== (each === one));
  return (
    <li>
      <div class="row actions">
        <p>
          <strong>
            <bdi>{name}</bdi>
          </strong>{" "}
          <span class="tag">{role}</span>{" "}
          {person.status !== "active" && <span class="tag stopped">{person.status}</span>}{" "}
          <span class="hint">{person.email}</span>
        </p>
        {id !== "owner" && (
          <>
            <Action
              look="small"
              does={() => change({ role: role === "admin" ? "member" : "admin" })}
            >
              Make {role === "admin" ? "member" : "admin"}
            </Action>
            {person.status !== "leaving" && !person.has_provider && (
              <ConfirmedAction action="New link" label={`New link for ${name}`} does={makeLink}>
                Whoever opens it is signed in as{" "}
                <bdi>{name}</bdi>, and can read their chat and mail. They are told that you made it,
                and the audit log records it.
              </ConfirmedAction>
            )}
            <Remove name={name} path={`/people/${id}`}>
              They are signed out for good, their reminders stop, and their accounts are
              disconnected.
            </Remove>
          </>
        )}
      </div>
      {!!workspaces.length && (
        <div class="row actions" role="group" aria-label={`Workspaces of ${name}`}>
          {workspaces.map((one) => (
            <label key={one} class="row hint">
              <input
                type="checkbox"
                checked={person.workspaces.includes(one)}
                onChange={() =>
                  run(() => change({ workspaces: toggled(one) }))}
              />
              {one}
            </label>
          ))}
        </div>
      )}
      {link.value && (
        <>
          <p class="hint">Give this link to them alone. It works once, within a week.</p>
          <Code text={link.value} plain />
        </>
      )}
      <Problem text={error} />
    </li>
  );
}
