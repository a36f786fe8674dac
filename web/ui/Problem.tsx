import { Icon } from "./Icon.tsx";

/** A failure, announced and shown where it happened. Renders nothing without text. */
export function Problem({ text, retry }: { text: string; retry?: () => void }) {
  if (!text) return null;
  return (
    <p class="problem" role="alert">
      <Icon name="alert" />
      <span>
        {text} {retry && <button type="button" class="link" onClick={retry}>Try again</button>}
      </span>
    </p>
  );
}
