/** Type-checks a custom tool, and derives its description, its schemas and its JavaScript. */

import ts from "typescript";
import { NotJson, schemaOf } from "./schema.ts";

interface CheckJob {
  source: string;
  files: Record<string, string>;
  /** Maps each allowed specifier, as written, to its plain name and the file to resolve it from. */
  imports: Record<string, [string, string]>;
  allowed: string[];
}

const TOOL = "/tool.ts";
// These "module not found" errors are ignored, so that an allowed module without types is `any`.
const NOT_FOUND = [2307, 2792, 7016];
const OPTIONS: ts.CompilerOptions = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.CommonJS,
  lib: ["lib.esnext.d.ts", "lib.webworker.d.ts", "lib.webworker.iterable.d.ts"],
  types: [],
  strict: true,
  useUnknownInCatchVariables: false,
  esModuleInterop: true,
  sourceMap: true,
};
const LOOKUP = { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler };
const SHAPE = "/** What it does. */ export default async function (input: { … }) { … }";

export function check({ source, files, imports, allowed }: CheckJob) {
  const errors: { line: number; message: string }[] = [];
  const texts = new Map([...Object.entries(files), [TOOL, source]]);
  const known = new Map(Object.entries(imports));

  function report(position: number, message: string): void {
    errors.push({ line: source.slice(0, position).split("\n").length, message });
  }

  const program = ts.createProgram([TOOL, "/tools.d.ts"], OPTIONS, host(texts, known));
  const file = program.getSourceFile(TOOL)!;
  const { importedFiles, referencedFiles } = ts.preProcessFile(source);
  for (const { fileName, pos } of [...importedFiles, ...referencedFiles]) {
    if (known.has(fileName)) continue;
    report(pos, `Cannot import "${fileName}". Allowed: ${allowed.join(", ") || "none"}.`);
  }
  const syntax = program.getSyntacticDiagnostics(file);
  for (const found of syntax.length ? syntax : program.getSemanticDiagnostics(file)) {
    if (NOT_FOUND.includes(found.code)) continue;
    report(found.start ?? 0, ts.flattenDiagnosticMessageText(found.messageText, "\n"));
  }
  const about = errors.length ? undefined : describe(program.getTypeChecker(), file, report);
  if (errors.length) return { errors: errors.sort((a, b) => a.line - b.line) };
  const { outputText, sourceMapText } = ts.transpileModule(source, { compilerOptions: OPTIONS });
  const code = outputText.slice(0, outputText.lastIndexOf("//# sourceMappingURL"));
  return { errors, tool: { ...about, code, map: sourceMapText } };
}

function host(texts: Map<string, string>, known: Map<string, [string, string]>): ts.CompilerHost {
  const disk = {
    fileExists: (path: string) => texts.has(path),
    readFile: (path: string) => texts.get(path),
  };
  return {
    ...disk,
    getSourceFile: (path, options) =>
      texts.has(path) ? ts.createSourceFile(path, texts.get(path)!, options) : undefined,
    resolveModuleNameLiterals: (literals, importer) =>
      literals.map(({ text }) => {
        const [name, from] = (importer === TOOL && known.get(text)) || [text, importer];
        return ts.resolveModuleName(name, from, LOOKUP, disk);
      }),
    getDefaultLibFileName: () => "/lib/lib.esnext.d.ts",
    getCurrentDirectory: () => "/",
    getCanonicalFileName: (path) => path,
    useCaseSensitiveFileNames: () => true,
    getNewLine: () => "\n",
    writeFile() {},
  };
}

function describe(
  checker: ts.TypeChecker,
  file: ts.SourceFile,
  report: (position: number, message: string) => void,
) {
  const module = checker.getSymbolAtLocation(file);
  const exported = module && checker.tryGetMemberInModuleExports("default", module);
  const [signature] = exported ? checker.getTypeOfSymbol(exported).getCallSignatures() : [];
  if (!exported || !signature) return report(0, `The default export must be a function: ${SHAPE}`);
  const at = exported.declarations?.[0].getStart(file) ?? 0;
  const description = [signature, exported]
    .map((one) => ts.displayPartsToString(one.getDocumentationComment(checker)))
    .find(Boolean);
  if (!description) report(at, `The function needs a doc comment, for search to find: ${SHAPE}`);
  const [parameter, ...more] = signature.parameters;
  try {
    const input = parameter
      ? schemaOf(checker, checker.getTypeOfSymbol(parameter), true)
      : { type: "object", properties: {}, additionalProperties: false };
    if (more.length || !(input.anyOf ?? [input]).every((one) => one.type === "object")) {
      return report(at, `The function must take one typed object, or nothing: ${SHAPE}`);
    }
    const output = schemaOf(checker, checker.getAwaitedType(signature.getReturnType())!, false);
    return { description, input, output };
  } catch (error) {
    if (!(error instanceof NotJson)) throw error;
    return report(at, `Input and output are JSON, which has no ${error.message}.`);
  }
}
