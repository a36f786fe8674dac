const MARK = /(⟨U\+[\dA-F]{4,6}(?: ×\d+)?⟩)/;
const NAMES: Record<string, string> = {
  "U+0020": "space",
  "U+0009": "tab",
  "U+000A": "line end",
  "U+00A0": "no-break space",
  "U+202F": "narrow space",
};

const named = (mark: string) => mark.replace(/U\+\w+/, (code) => NAMES[code] ?? code);

/** Text as it will be sent, with the server's marks for invisible characters highlighted. */
export function ExactText({ text }: { text: string }) {
  return (
    <>
      {text.split(MARK).map((piece, at) =>
        at % 2
          ? <mark key={at} dir="ltr" title="An invisible character">{named(piece)}</mark>
          : piece
      )}
    </>
  );
}

export function hasMarks(shown: unknown): boolean {
  return MARK.test(JSON.stringify(shown) ?? "");
}
