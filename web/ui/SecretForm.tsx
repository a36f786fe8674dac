import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";
import { useAction } from "../lib/useAction.ts";
import { Button } from "./Button.tsx";
import { Problem } from "./Problem.tsx";

interface Props {
  label: string;
  action: string;
  submit: (secret: string) => Promise<unknown>;
}

/** One masked field, emptied once the server accepts it. */
export function SecretForm({ label, action, submit }: Props) {
  const secret = useSignal("");
  const { busy, error, run } = useAction();
  const id = useId();

  function onSubmit(event: Event) {
    event.preventDefault();
    run(async () => {
      await submit(secret.value.trim());
      secret.value = "";
    });
  }

  return (
    <form class="field" onSubmit={onSubmit}>
      <label for={id}>{label}</label>
      <div class="row">
        <input
          id={id}
          type="password"
          required
          autocomplete="off"
          aria-invalid={!!error}
          value={secret.value}
          onInput={(event) => secret.value = event.currentTarget.value}
        />
        <Button type="submit" class="button primary" busy={busy}>
          {busy ? "Checking…" : action}
        </Button>
      </div>
      <Problem text={error} />
    </form>
  );
}
