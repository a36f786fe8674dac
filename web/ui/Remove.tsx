import type { ComponentChildren } from "preact";
import { api } from "../lib/api.ts";
import type { Path } from "../types/routes.ts";
import { ConfirmedAction } from "./ConfirmedAction.tsx";

interface Props<P> {
  name: string;
  action?: string;
  /** The route that deletes it. */
  path: Path<"DELETE", P>;
  /** The consequences, shown in the question. */
  children: ComponentChildren;
}

/** A button that asks before it removes something for good. */
export function Remove<const P extends string>(
  { name, action = "Remove", path, children }: Props<P>,
) {
  return (
    <ConfirmedAction
      action={action}
      label={`${action} ${name}`}
      does={() => api<"DELETE", P>("DELETE", path)}
    >
      {children}
    </ConfirmedAction>
  );
}
