import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";

interface Props {
  label: string;
  name: string;
  value?: string;
  type?: "email" | "password" | "url" | "time" | "date" | "datetime-local" | "number" | "file";
  hint?: ComponentChildren;
  placeholder?: string;
  /** The id of a `datalist` of suggestions. */
  list?: string;
  disabled?: boolean;
  required?: boolean;
  rows?: number;
}

/** A labelled input that keeps its own text, for a `Form` to read. */
export function Field({ label, value, hint, rows, type, ...shared }: Props) {
  const id = useId();
  const common = {
    id,
    ...shared,
    dir: "auto" as const,
    defaultValue: value,
    "aria-describedby": hint ? `${id}-hint` : undefined,
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {rows
        ? <textarea rows={rows} {...common} />
        : <input type={(type ?? "text") as "text"} step="any" autocomplete="off" {...common} />}
      {hint && <p class="hint" id={`${id}-hint`}>{hint}</p>}
    </div>
  );
}
