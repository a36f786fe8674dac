import { api } from "../lib/api.ts";
import { status } from "../state/server.ts";
import type { ModelStatus } from "../types/openapi.d.ts";
import { SecretForm } from "../ui/SecretForm.tsx";

async function save(key: string) {
  await api("PUT", "/model/key", { key });
  await status.load();
}

/** Takes a key for the server that is in use. */
export function ModelKeyForm({ model }: { model: ModelStatus }) {
  return (
    <>
      <SecretForm label="Model key" action="Save key" submit={save} />
      <p class="hint">
        {model.key_page ? <KeyPage url={model.key_page} /> : (
          <>
            Use a key for <code>{model.base_url}</code>.
          </>
        )} Gofer checks it, then stores it encrypted.
      </p>
    </>
  );
}

export function KeyPage({ url }: { url: string }) {
  return (
    <>
      Get one at{" "}
      <a href={url} target="_blank" rel="noopener noreferrer">{url.replace("https://", "")}</a>.
    </>
  );
}
