import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import { Action } from "../../ui/Action.tsx";

export function Phone({ address }: { address: string | null }) {
  const code = useSignal("");
  const secure = address?.startsWith("https://");

  async function show() {
    code.value = (await api<{ image: string }>("GET", "/notifications/phone")).image;
  }

  return (
    <details class="fold">
      <summary>Set up your phone</summary>
      <ol class="steps">
        <li>
          {secure ? <>Gofer’s HTTPS address is {address}.</> : (
            <>
              A phone needs an HTTPS address. With Tailscale, run{" "}
              <code>tailscale serve --bg {location.port || 8001}</code>. Put the address that it
              prints in <code>GOFER_PUBLIC_URL</code>, restart Gofer and come back here.
            </>
          )}
        </li>
        <li>
          <p>Scan the code with your phone. It signs in as you, so show it to nobody else.</p>
          {secure && !code.value && <Action look="small" does={show}>Show the code</Action>}
          {code.value && <img src={code.value} alt="A QR code of your sign-in link" />}
        </li>
        <li>In the phone’s browser, choose “Add to Home Screen”, and open Gofer from there.</li>
        <li>There, in Settings, tap “Notify this device”.</li>
      </ol>
    </details>
  );
}
