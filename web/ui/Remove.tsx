import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { api } from "../lib/api.ts";
import { useAction } from "../lib/useAction.ts";
import { Confirm } from "./Confirm.tsx";
import { Problem } from "./Problem.tsx";

interface Props {
  name: string;
  /** The button's word, if not "Remove". */
  action?: string;
  /** What is asked, if not the word and the name. */
  label?: string;
  /** What is deleted. */
  path: string;
  /** What follows from it. */
  children: ComponentChildren;
}

/** A button that asks before it removes something for good. */
export function Remove(
  { name, action = "Remove", label = `${action} ${name}`, path, children }: Props,
) {
  const asking = useSignal(false);
  const { error, run } = useAction();

  function onAnswer(yes: boolean) {
    asking.value = false;
    if (yes) run(() => api("DELETE", path));
  }

  return (
    <>
      <button
        type="button"
        class="button small"
        aria-label={label}
        onClick={() => asking.value = true}
      >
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
