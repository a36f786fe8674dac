const MARK = /(⟨U\+[\dA-F]{4,6}(?: ×\d+)?⟩)/;

/** Text as it will leave. The server has spelled out what cannot be seen, which stands out here. */
export function Exact({ text }: { text: string }) {
  return (
    <>
      {text.split(MARK).map((piece, at) =>
        at % 2 ? <mark key={at} dir="ltr" title="An invisible character">{piece}</mark> : piece
      )}
    </>
  );
}

export function hasMarks(shown: unknown): boolean {
  return MARK.test(JSON.stringify(shown) ?? "");
}
