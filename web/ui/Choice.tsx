import { useId, useState } from "preact/hooks";

interface Props {
  label: string;
  name: string;
  value?: string;
  /** Maps each value to the text that is shown for it. */
  options: Record<string, string>;
  onChoose?: (value: string) => void;
}

/** A labelled select, for a `Form` to read. */
export function Choice({ label, name, value, options, onChoose }: Props) {
  const id = useId();
  const [chosen, choose] = useState(value ?? Object.keys(options)[0]);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select
        id={id}
        name={name}
        value={chosen}
        onChange={({ currentTarget: { value } }) => {
          choose(value);
          onChoose?.(value);
        }}
      >
        {Object.entries(options).map(([key, text]) => <option key={key} value={key}>{text}
        </option>)}
      </select>
    </div>
  );
}
