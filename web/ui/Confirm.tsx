import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { Button } from "./Button.tsx";

interface Props {
  question: string;
  action: string;
  onAnswer: (confirmed: boolean) => void;
  children: ComponentChildren;
}

/** Asks before something that cannot be undone. It is open for as long as it is rendered. */
export function Confirm({ question, action, onAnswer, children }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const id = useId();
  useLayoutEffect(() => dialog.current!.showModal(), []);
  return (
    <dialog
      ref={dialog}
      class="card confirm"
      aria-labelledby={id}
      onClose={(event) => onAnswer(event.currentTarget.returnValue === "yes")}
    >
      <h2 id={id}>{question}</h2>
      {children}
      <form method="dialog">
        <button type="submit" class="button">Cancel</button>
        <Button type="submit" class="button danger" value="yes" meaning={question}>{action}</Button>
      </form>
    </dialog>
  );
}
