import type { ComponentChildren } from "preact";
import { useAction } from "../lib/useAction.ts";
import { Problem } from "./Problem.tsx";

interface Props {
  does: () => Promise<unknown>;
  look?: string;
  label?: string;
  children: ComponentChildren;
}

/** A button that makes a request, and shows its failure. */
export function Action({ does, look = "", label, children }: Props) {
  const { busy, error, run } = useAction();
  return (
    <>
      <button
        type="button"
        class={`button ${look}`}
        aria-label={label}
        aria-disabled={busy}
        onClick={() => run(does)}
      >
        {children}
      </button>
      <Problem text={error} />
    </>
  );
}
