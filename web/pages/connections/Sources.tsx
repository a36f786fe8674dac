import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { count } from "../../lib/format.ts";
import { useResource } from "../../lib/resource.ts";
import { query } from "../../state/address.ts";
import type { Source } from "../../types/tools.ts";
import { Action } from "../../ui/Action.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { Remove } from "../../ui/Remove.tsx";
import { inScope, mayChange, ScopeTag } from "../people/Scope.tsx";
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
          {data.sources.map((one) => <Row key={one.scope + one.name} source={one} reload={load} />)}
        </ul>
      )}
      {data && <AddSource kinds={data.kinds} />}
    </div>
  );
}

function Row({ source, reload }: { source: Source; reload: () => Promise<void> }) {
  const { name, kind, scope, status, warnings } = source;
  const linked = query.value.get("source") === name;
  const mine = mayChange(scope) && kind !== "remote";
  const holder = source.own_sign_in ? "personal" : scope;
  const wanting = status !== "ready" || (source.own_sign_in && !source.sign_in);
  // The scope whose sign-in is being entered.
  const signing = useSignal(linked && kind !== "composio" && mayChange(holder) ? holder : "");
  const path = `/sources/${name}`;

  async function signIn() {
    if (kind !== "composio") return signing.value = signing.value ? "" : holder;
    location.href = (await api<{ redirect_url: string }>("POST", `${path}/connect`)).redirect_url;
  }

  return (
    <li ref={linked ? reveal : undefined}>
      <div class="row actions">
        <p>
          <strong>{name}</strong> <ScopeTag scope={scope} />{" "}
          {wanting && <span class="tag stopped">needs a sign-in</span>}
          {!wanting && source.sign_in && <span class="tag done">signed in</span>}
          <br />
          <span class="hint">
            {[KINDS[kind]?.name ?? kind, count(source.tool_count, "tool"), source.location].filter(
              Boolean,
            ).join(", ")}
          </span>
        </p>
        {(mine || source.own_sign_in) && (
          <Action
            look={wanting ? "small primary" : "small"}
            label={`Sign in to ${name}`}
            does={signIn}
          >
            Sign in
          </Action>
        )}
        {mine && (
          <>
            {scope !== "personal" && source.own_sign_in && kind !== "composio" && (
              <button
                type="button"
                class="button small"
                onClick={() => signing.value = scope}
              >
                Set up its OAuth app
              </button>
            )}
            <Action
              look="small"
              label={`Refresh ${name}`}
              does={() => api("POST", inScope(`${path}/refresh`, scope)).catch(reload)}
            >
              Refresh
            </Action>
            <Remove name={name} path={inScope(path, scope)}>
              Its tools and its sign-in go with it.
            </Remove>
          </>
        )}
      </div>
      <Problem text={source.problem ?? ""} />
      {!!warnings.length && (
        <details class="fold">
          <summary>{warnings.length} left out</summary>
          <ul class="steps hint">{warnings.map((text) => <li key={text}>{text}</li>)}</ul>
        </details>
      )}
      {signing.value && (
        <SignIn
          source={source}
          scope={signing.value}
          onDone={() => reload().then(() => signing.value = "")}
        />
      )}
    </li>
  );
}

const reveal = (row: HTMLElement | null) => row?.scrollIntoView({ block: "center" });
