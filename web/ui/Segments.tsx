import type { Signal } from "@preact/signals";

interface Props<Key extends string> {
  label: string;
  options: Record<Key, string>;
  chosen: Signal<Key>;
}

export function Segments<Key extends string>({ label, options, chosen }: Props<Key>) {
  return (
    <div class="segments" role="radiogroup" aria-label={label}>
      {(Object.keys(options) as Key[]).map((key) => (
        <label key={key}>
          <input
            type="radio"
            name={label}
            checked={chosen.value === key}
            onChange={() => chosen.value = key}
          />
          {options[key]}
        </label>
      ))}
    </div>
  );
}
