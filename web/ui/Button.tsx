import type { ComponentChildren } from "preact";
import { useTapGuard } from "../lib/tapGuard.ts";

interface Props {
  class?: string;
  type?: "button" | "submit";
  value?: string;
  label?: string;
  title?: string;
  busy?: boolean;
  /** What it acts on, if that can change while its words stay the same. */
  meaning?: string;
  onClick?: () => void;
  children: ComponentChildren;
}

/**
 * A button with the tap guard, for whatever changes or sends something. A plain <button> may only
 * open, close or navigate.
 */
export function Button({ label, busy, meaning, type = "button", ...rest }: Props) {
  const guard = useTapGuard<HTMLButtonElement>(meaning, busy);
  return <button class="button" type={type} aria-label={label} {...rest} {...guard} />;
}
