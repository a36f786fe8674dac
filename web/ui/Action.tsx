import type { ComponentChildren } from "preact";
import { useAction } from "../lib/useAction.ts";
import { Button } from "./Button.tsx";
import { Problem } from "./Problem.tsx";

interface Props {
  does: () => Promise<unknown>;
  look?: string;
  label?: string;
  meaning?: string;
  children: ComponentChildren;
}

/** A button that makes a request, and shows its failure. */
export function Action({ does, look = "", label, meaning, children }: Props) {
  const { busy, error, run } = useAction();
  return (
    <>
      <Button
        class={`button ${look}`}
        label={label}
        meaning={meaning}
        busy={busy}
        onClick={() => run(does)}
      >
        {children}
      </Button>
      <Problem text={error} />
    </>
  );
}
