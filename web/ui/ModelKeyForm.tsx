import { api } from "../lib/api.ts";
import { status } from "../state/server.ts";
import { SecretForm } from "./SecretForm.tsx";

const OPENROUTER = /^https:\/\/openrouter\.ai(\/|$)/;

async function save(key: string) {
  await api("PUT", "/model/key", { key });
  await status.load();
}

export function ModelKeyForm({ baseUrl }: { baseUrl: string }) {
  return (
    <>
      <SecretForm label="Model key" action="Save key" submit={save} />
      <p class="hint">
        {OPENROUTER.test(baseUrl)
          ? (
            <>
              Get one at{" "}
              <a href="https://openrouter.ai/keys" target="_blank" rel="noopener noreferrer">
                openrouter.ai/keys
              </a>.
            </>
          )
          : (
            <>
              Use a key for <code>{baseUrl}</code>.
            </>
          )} Gofer checks it, then stores it encrypted.
      </p>
    </>
  );
}
