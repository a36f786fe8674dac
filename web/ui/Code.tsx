const STRING = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\[^]|[^`\\])*`/;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//;
const KEYWORD =
  /\b(?:async|await|catch|const|else|for|function|if|let|new|of|return|throw|try|while)\b/;
const LITERAL = /\b(?:true|false|null|undefined|\d[\d_.]*)\b/;

const KINDS = Object.entries({
  string: STRING,
  comment: COMMENT,
  keyword: KEYWORD,
  literal: LITERAL,
});
const TOKEN = new RegExp(KINDS.map(([, pattern]) => `(${pattern.source})`).join("|"));

/** Shows TypeScript or JSON with light syntax colouring. */
export function Code({ text, plain }: { text: string; plain?: boolean }) {
  if (plain) return <pre class="code" tabindex={0}><code>{text}</code></pre>;
  // `split` gives the plain text before each token, then one slot for each group of the pattern.
  const pieces = text.split(TOKEN).map((piece, index) => {
    const slot = index % (KINDS.length + 1);
    return piece && slot ? <span key={index} class={KINDS[slot - 1][0]}>{piece}</span> : piece;
  });
  return <pre class="code" tabindex={0}><code>{pieces}</code></pre>;
}
