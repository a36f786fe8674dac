import { useSignal } from "@preact/signals";
import { api } from "../../lib/api.ts";
import type { DeviceLink } from "../../types/openapi.d.ts";
import { Action } from "../../ui/Action.tsx";
import { Code } from "../../ui/Code.tsx";

/** Signs another device in. Each new code takes the place of the last. */
export function DeviceCode() {
  const made = useSignal<DeviceLink | null>(null);

  async function show() {
    made.value = await api("GET", "/notifications/phone");
  }

  return (
    <div class="stack">
      <p class="hint">A code signs in as you, once, within ten minutes. Show it to nobody else.</p>
      {made.value?.image && (
        <p>
          <img src={made.value.image} alt="A QR code of your sign-in link" />
        </p>
      )}
      {made.value && <Code text={made.value.link} plain />}
      <div class="row actions">
        <Action look="small" does={show}>{made.value ? "Make a new code" : "Show the code"}</Action>
      </div>
    </div>
  );
}
