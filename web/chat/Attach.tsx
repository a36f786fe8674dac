import { attach, attached, uploading } from "../state/outbox.ts";
import { Icon } from "../ui/Icon.tsx";

export function Attach() {
  function chosen(input: HTMLInputElement) {
    [...input.files!].forEach(attach);
    input.value = ""; // so that the same file can be chosen again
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

export function Pending() {
  if (!attached.value.length && !uploading.value) return null;
  return (
    <ul class="files pending">
      {attached.value.map(({ id, name }) => (
        <li key={id} class="file">
          <bdi>{name}</bdi>
          <button
            type="button"
            class="link"
            aria-label={`Remove ${name}`}
            onClick={() => attached.value = attached.value.filter((file) => file.id !== id)}
          >
            <Icon name="cross" />
          </button>
        </li>
      ))}
      {uploading.value > 0 && <li class="file hint">Uploading…</li>}
    </ul>
  );
}
