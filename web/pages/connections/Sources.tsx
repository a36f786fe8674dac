import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import { query } from "../../state/address.ts";
import type { Source } from "../../types.ts";
import { Action } from "../../ui/Action.tsx";
import { Confirm } from "../../ui/Confirm.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { useAction } from "../../lib/useAction.ts";
import { AddSource, KINDS } from "./AddSource.tsx";
import { SignIn } from "./SignIn.tsx";

export function Sources() {
  const { data, error, load } = useResource<{ sources: Source[]; kinds: string[] }>(
    "/sources",
    "sources",
  );
  return (
    <div class="stack">
      <p class="muted">
        Say “connect my Linear” in the chat, or add any API here.{" "}
        <a href="#/tools">See your tools</a>.
      </p>
      <Problem text={error} retry={load} />
      {!!data?.sources.length && (
        <ul class="card entries">
          {data.sources.map((one) => <Row key={one.name} source={one} reload={load} />)}
        </ul>
      )}
      {data && <AddSource kinds={data.kinds} />}
    </div>
  );
}

function Row({ source, reload }: { source: Source; reload: () => Promise<void> }) {
  const { name, kind, status, tool_count: count, warnings } = source;
  const linked = query.value.get("source") === name;
  const signing = useSignal(linked && kind !== "composio");
  const removing = useSignal(false);
  const removal = useAction();
  const path = `/sources/${name}`;

  async function signIn() {
    if (kind !== "composio") return signing.value = !signing.value;
    location.href = (await api<{ redirect_url: string }>("POST", `${path}/connect`)).redirect_url;
  }

  return (
    <li ref={linked ? reveal : undefined}>
      <div class="row actions">
        <p>
          <strong>{name}</strong>{" "}
          {status !== "ready" && <span class="tag stopped">needs a sign-in</span>}
          {status === "ready" && source.sign_in && <span class="tag done">signed in</span>}
          <br />
          <span class="hint">
            {KINDS[kind]?.name ?? kind}, {count} {count === 1 ? "tool" : "tools"}, {source.location}
          </span>
        </p>
        <Action
          look={status === "ready" ? "small" : "small primary"}
          label={`Sign in to ${name}`}
          does={signIn}
        >
          Sign in
        </Action>
        <Action
          look="small"
          label={`Refresh ${name}`}
          does={() => api("POST", `${path}/refresh`).catch(reload)}
        >
          Refresh
        </Action>
        <button
          type="button"
          class="button small"
          aria-label={`Remove ${name}`}
          onClick={() => removing.value = true}
        >
          Remove
        </button>
      </div>
      <Problem text={removal.error || (source.problem ?? "")} />
      {!!warnings.length && (
        <details class="fold">
          <summary>{warnings.length} left out</summary>
          <ul class="steps hint">{warnings.map((text) => <li key={text}>{text}</li>)}</ul>
        </details>
      )}
      {signing.value && (
        <SignIn
          source={source}
          onDone={() => reload().then(() => signing.value = false)}
        />
      )}
      {removing.value && (
        <Confirm
          question={`Remove ${name}?`}
          action="Remove"
          onAnswer={(yes) => {
            removing.value = false;
            if (yes) removal.run(() => api("DELETE", path));
          }}
        >
          <p>Its tools and its sign-in go with it.</p>
        </Confirm>
      )}
    </li>
  );
}

const reveal = (row: HTMLElement | null) => row?.scrollIntoView({ block: "center" });
