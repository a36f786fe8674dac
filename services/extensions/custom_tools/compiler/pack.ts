/** Turns a package and its dependencies into CommonJS files whose imports are already resolved. */

import { exports, imports, legacy, type Package } from "resolve.exports";
import ts from "typescript";

interface PackJob {
  name: string;
  /** Each key is a path that begins with `node_modules/`. */
  files: Record<string, string>;
}

const ENDINGS = ["", ".js", ".cjs", ".mjs", ".json", "/index.js", "/index.json"];
const OWNER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const SPECIFIER = /^((?:@[^/]+\/)?[^/]+)(.*)$/s;
const EMPTY = "empty.js"; // A package's `browser` field may replace a module with nothing.
const compilerOptions = {
  target: ts.ScriptTarget.ES2023,
  module: ts.ModuleKind.CommonJS,
  esModuleInterop: true,
  removeComments: true,
};

export function pack({ name, files }: PackJob) {
  const tree = new Tree(new Map([...Object.entries(files), [EMPTY, ""]]));
  const entries: Record<string, string> = {};
  for (const specifier of tree.specifiers(name)) {
    const found = tree.resolve(specifier, "");
    if (found) entries[specifier] = found;
  }
  const packed: Record<string, object> = {};
  const reached = new Set(Object.values(entries));
  for (const path of reached) {
    const code = commonJs(path, tree.texts.get(path)!);
    const requires: Record<string, string> = {};
    for (const { fileName } of ts.preProcessFile(code, true, true).importedFiles) {
      // Many imports are optional, so one that is not found fails only if it is run.
      const found = tree.resolve(fileName, path);
      if (found) reached.add(requires[fileName] = found);
    }
    packed[path] = { code, requires };
  }
  return { entries, files: packed };
}

function commonJs(path: string, text: string): string {
  if (path.endsWith(".json")) return `module.exports = JSON.parse(${JSON.stringify(text)})`;
  text = text.replace(/^#!.*/, "");
  if (!/\b(import|export)\b/.test(text)) return text;
  return ts.transpileModule(text, { compilerOptions, fileName: "module.js" }).outputText;
}

function join(folder: string, relative: string): string {
  const parts: string[] = [];
  for (const part of `${folder}/${relative}`.split("/")) {
    if (part === "..") parts.pop();
    else if (part && part !== ".") parts.push(part);
  }
  return parts.join("/");
}

class Tree {
  constructor(readonly texts: Map<string, string>) {}

  /** Lists every specifier by which a script might import from the package. */
  specifiers(name: string): string[] {
    const root = `node_modules/${name}`;
    const own = [...this.texts.keys()]
      .filter((path) => OWNER.exec(path)?.[0] === root && /\.[cm]?js$/.test(path))
      .map((path) => `.${path.slice(root.length)}`);
    const offered = this.manifest(root).exports;
    const paths = offered
      ? Object.entries(offered).flatMap(([key, target]) => expand(key, target, own))
      : own.flatMap((path) => [path, path.replace(/(\/index)?\.[cm]?js$/, "")]);
    return [name, ...paths.filter((path) => path.startsWith("./")).map((p) => name + p.slice(1))];
  }

  resolve(specifier: string, importer: string): string | undefined {
    const owner = OWNER.exec(importer)?.[0] ?? "";
    if (specifier.startsWith("#")) return this.mapped(imports, owner, specifier);
    if (specifier.startsWith(".")) return this.file(join(importer, `../${specifier}`));
    const swap = this.swaps(owner).find(([from]) => from === specifier);
    if (swap) return swap[1] ? this.file(join(owner, swap[1])) : EMPTY;
    const [, name, rest] = SPECIFIER.exec(specifier) ?? [];
    for (let folder = owner;; folder = join(folder, "..")) {
      const root = join(folder, `node_modules/${name}`);
      if (this.texts.has(`${root}/package.json`)) {
        if (this.manifest(root).exports) return this.mapped(exports, root, `.${rest}`);
        return this.file(join(root, rest));
      }
      if (!folder) return undefined;
    }
  }

  private mapped(field: typeof exports | typeof imports, root: string, entry: string) {
    for (const require of [true, false]) {
      try {
        const options = { require, browser: true, conditions: ["worker"] };
        const [target] = field(this.manifest(root), entry, options) || [];
        if (target) return this.file(join(root, target));
      } catch {
        // The package does not export this entry under these conditions.
      }
    }
  }

  private file(path: string): string | undefined {
    const manifest = this.manifest(path);
    const main = legacy(manifest, {
      fields: ["main", "module"],
      browser: typeof manifest.browser === "string",
    });
    const found = [...typeof main === "string" ? [join(path, main)] : [], path]
      .flatMap((one) => ENDINGS.map((ending) => one + ending))
      .find((one) => this.texts.has(one));
    const owner = OWNER.exec(found ?? "")?.[0] ?? "";
    const swap = this.swaps(owner).find(([from]) => join(owner, from) === found);
    if (!swap) return found;
    return swap[1] && this.texts.has(join(owner, swap[1])) ? join(owner, swap[1]) : EMPTY;
  }

  private swaps(root: string): [string, string | false][] {
    const { browser } = this.manifest(root);
    return browser && typeof browser === "object" ? Object.entries(browser) : [];
  }

  private manifest(root: string): Package {
    return JSON.parse(this.texts.get(`${root}/package.json`) ?? "{}");
  }
}

/** Lists the subpaths for a key of `exports`. A key with a `*` gives one for each matching file. */
function expand(key: string, target: unknown, own: string[]): string[] {
  if (!key.includes("*")) return [key];
  if (typeof target !== "string") {
    return Object.values(target ?? {}).flatMap((one) => expand(key, one, own));
  }
  const [start, end = ""] = target.split("*");
  return own
    .filter((path) => path.startsWith(start) && path.endsWith(end))
    .map((path) => key.replace("*", path.slice(start.length, path.length - end.length)));
}
