/** Rewrites imports as calls, since a script is a function's body. Every line keeps its number. */

const STATEMENT =
  /\bimport\b\s*(?:([\w$\s,*]*(?:\{[^}]*\})?)\s*\bfrom\s*)?("[^"\n]*"|'[^'\n]*')(?:\s*with\s*\{[^}]*\})?/g;
const COMMENT = /\/\/.*|\/\*[^]*?\*\//g;

/** Undefined if no import statement begins on that line. */
export function withoutImportAt(code: string, line: number, column: number): string | undefined {
  const lines = code.split("\n");
  const start = lines.slice(0, line - 1).reduce((sum, one) => sum + one.length + 1, 0);
  const distance = (found: RegExpExecArray) => Math.abs(found.index - (start + column - 1));
  const [found] = [...code.slice(start).matchAll(STATEMENT)]
    .map((one) => Object.assign(one, { index: one.index + start }))
    .filter((one) => one.index < start + lines[line - 1].length)
    .sort((a, b) => distance(a) - distance(b));
  if (!found) return undefined;
  const [statement, clause = "", specifier] = found;
  const call = declaration(clause.replace(COMMENT, "").trim(), `$importNow(${specifier})`);
  const breaks = statement.replace(/[^\n]/g, "");
  return code.slice(0, found.index) + call + breaks + code.slice(found.index + statement.length);
}

function declaration(clause: string, module: string): string {
  if (/^type\b\s*[^\s,]/.test(clause)) return ";";
  const bindings = clause.replace(/\s+/g, " ").split(/[{}]/).flatMap((part, isNamed) =>
    part.split(",").map((one) => one.trim()).filter(Boolean).map((one) => {
      if (isNamed) return /^type (?!as )/.test(one) ? "" : `{ ${one.replace(" as ", ": ")} }`;
      return one.startsWith("*") ? one.replace(/^\* ?as /, "") : `{ default: ${one} }`;
    })
  ).filter(Boolean);
  if (!bindings.length) return `${module};`;
  return `const ${bindings.map((binding) => `${binding} = ${module}`).join(", ")};`;
}

/** `enum` is reserved just as `import` is, so it breaks the code only where that is the keyword. */
export function withDynamicImports(js: string): string {
  return js.replace(/\bimport(?=\s*\()/g, (word, at: number) => {
    try {
      new Function(`${js.slice(0, at)}enum${js.slice(at + word.length)}`);
      return word;
    } catch {
      return "$mport"; // as long as the keyword, to keep the source map true
    }
  });
}
