import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useAction } from "../lib/useAction.ts";
import { Button } from "./Button.tsx";
import { Problem } from "./Problem.tsx";

/** What was entered, by the names of the fields. */
export type Values<Name extends string = string> = Record<Name, string>;

interface Props {
  action: string;
  submit: (values: Values) => Promise<unknown>;
  cancel?: () => void;
  cancelText?: string;
  /** The text that is shown after a successful submit. */
  done?: string;
  /** The text that is shown while a slow submit is under way. */
  busyText?: string;
  children: ComponentChildren;
}

/** A form with its buttons and its failure. It keeps what was typed when submitting fails. */
export function Form(
  { action, submit, cancel, cancelText = "Cancel", done, busyText, children }: Props,
) {
  const { busy, error, run } = useAction();
  const worked = useSignal(false);

  function onSubmit(event: Event) {
    event.preventDefault();
    const values = Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement));
    run(async () => {
      worked.value = false;
      await submit(values as Values);
      worked.value = true;
    });
  }

  return (
    <form class="stack" onSubmit={onSubmit} onInput={() => worked.value = false}>
      {children}
      <div class="row actions">
        <Button type="submit" class="button primary" busy={busy}>{action}</Button>
        {cancel && <Button onClick={cancel}>{cancelText}</Button>}
        <span class="hint" role="status">{busy ? busyText : worked.value && done}</span>
      </div>
      <Problem text={error} />
    </form>
  );
}
