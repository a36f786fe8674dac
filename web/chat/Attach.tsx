import { attach, attached, detach, dismiss, refused, uploading } from "../state/outbox.ts";
import { Icon } from "../ui/Icon.tsx";

export function Attach() {
  function chosen(input: HTMLInputElement) {
    [...input.files!].forEach(attach);
    input.value = ""; // This lets the same file be chosen again.
  }

  return (
    <label class="attach">
      <Icon name="clip" />
      <input
        type="file"
        multiple
        aria-label="Attach files"
        onChange={(event) => chosen(event.currentTarget)}
      />
    </label>
  );
}

export function FailedUploads() {
  return (
    <>
      {refused.value.map(({ name, why }) => (
        <p key={name} class="problem" role="alert">
          <Icon name="alert" />
          <span>
            <bdi>{name}</bdi> was not attached. {why}{" "}
            <button type="button" class="link" onClick={() => dismiss(name)}>Dismiss</button>
          </span>
        </p>
      ))}
    </>
  );
}

export function PendingFiles() {
  if (!attached.value.length && !uploading.value) return null;
  return (
    <ul class="files pending">
      {attached.value.map((file) => (
        <li key={file.id} class="file">
          <bdi>{file.name}</bdi>
          <button
            type="button"
            class="link"
            aria-label={`Remove ${file.name}`}
            onClick={() => detach(file)}
          >
            <Icon name="cross" />
          </button>
        </li>
      ))}
      {uploading.value > 0 && <li class="file hint">Uploading…</li>}
    </ul>
  );
}
