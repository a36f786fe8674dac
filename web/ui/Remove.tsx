import type { ComponentChildren } from "preact";
import { api } from "../lib/api.ts";
import { ConfirmedAction } from "./ConfirmedAction.tsx";

interface Props {
  name: string;
  action?: string;
  /** What is deleted. */
  path: string;
  /** What follows from it. */
  children: ComponentChildren;
}

/** A button that asks before it removes something for good. */
export function Remove({ name, action = "Remove", path, children }: Props) {
  return (
    <ConfirmedAction
      action={action}
      label={`${action} ${name}`}
      does={() => api("DELETE", path)}
    >
      {children}
    </ConfirmedAction>
  );
}
