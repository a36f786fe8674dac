import { api, signedOut } from "../../lib/api.ts";
import { useResource } from "../../lib/resource.ts";
import { calendar } from "../../state/server.ts";
import type { DeviceView } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Problem } from "../../ui/Problem.tsx";
import { DeviceCode } from "./DeviceCode.tsx";

const when = (time: string) => calendar.value.dayAndTime(time, Date.now());

async function signOut() {
  await api("DELETE", "/session");
  signedOut.value = true;
}

export function Devices() {
  const { data, error, load } = useResource("/devices", "tokens");
  const own = data?.devices.find((device) => device.is_current);
  return (
    <>
      <Problem text={error} retry={load} />
      <ul class="card accounts">
        <li class="row actions">
          <p>
            <strong>{own?.name}</strong> <span class="tag">This browser</span>
          </p>
          <Action look="small" does={signOut}>Sign out</Action>
        </li>
        {data?.devices.filter((one) => one !== own).map((one) => <Row key={one.id} device={one} />)}
      </ul>
      {data?.links_made.map(({ by, at }) => (
        <p key={at} class="hint">
          {when(at)}: <bdi>{by}</bdi> made a link that signs in as you.
        </p>
      ))}
      <details class="fold">
        <summary>Sign in another device</summary>
        <DeviceCode />
      </details>
    </>
  );
}

function Row({ device: { id, name, is_link, created_at, used_at } }: { device: DeviceView }) {
  const action = is_link ? "Cancel" : "Sign out";
  return (
    <li class="row actions">
      <p>
        <strong>
          <bdi>{name}</bdi>
        </strong>
        <br />
        <span class="hint">
          {is_link ? `Not used yet. Made: ${when(created_at)}` : (
            `Last used: ${when(used_at ?? created_at)}`
          )}
        </span>
      </p>
      <Action look="small" label={`${action} ${name}`} does={() => api("DELETE", `/devices/${id}`)}>
        {action}
      </Action>
    </li>
  );
}
