import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useAction } from "../lib/useAction.ts";
import { Confirm } from "./Confirm.tsx";
import { Problem } from "./Problem.tsx";

interface Props {
  /** The button's words. */
  action: string;
  /** The action with its object, as in "Remove Ana". It is also the question that is asked. */
  label: string;
  look?: string;
  does: () => Promise<unknown>;
  /** The consequences, shown in the question. */
  children: ComponentChildren;
}

/** A button that asks for confirmation before an action that cannot be undone. */
export function ConfirmedAction({ action, label, look = "button small", does, children }: Props) {
  const asking = useSignal(false);
  const { error, run } = useAction();

  function onAnswer(yes: boolean) {
    asking.value = false;
    if (yes) run(does);
  }

  return (
    <>
      <button type="button" class={look} aria-label={label} onClick={() => asking.value = true}>
        {action}
      </button>
      <Problem text={error} />
      {asking.value && (
        <Confirm question={`${label}?`} action={action} onAnswer={onAnswer}>
          <p>{children}</p>
        </Confirm>
      )}
    </>
  );
}
