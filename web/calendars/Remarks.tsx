const SHOWN = 20;

export function Remarks({ lines }: { lines: string[] }) {
  if (!lines.length) return null;
  return (
    <ul class="hint">
      {lines.slice(0, SHOWN).map((line) => <li key={line} dir="auto">{line}</li>)}
      {lines.length > SHOWN && <li>And {lines.length - SHOWN} more.</li>}
    </ul>
  );
}
