/** Makes `../built`: the compiler and the default modules, so that neither needs a network. */

const DEFAULTS = {
  "date-fns": ["date-fns"],
  papaparse: ["papaparse", "@types/papaparse"],
  yaml: ["yaml"],
  zod: ["zod"],
};
const BUILT = "../built";

interface Cached {
  name: string;
  version: string;
  localPath: string;
  registryUrl: string;
}

async function deno(...args: string[]): Promise<string> {
  const ran = await new Deno.Command(Deno.execPath(), { args, stderr: "inherit" }).output();
  if (!ran.success) throw new Error(`deno ${args.join(" ")} failed.`);
  return new TextDecoder().decode(ran.stdout);
}

function bundle(entry: string, format: string): Promise<string> {
  return deno("bundle", "--quiet", "--minify", "--platform=browser", `--format=${format}`, entry);
}

/** Bundles a package through a file that imports it. Given the package, Deno bundles its CLI. */
async function commonJs(name: string): Promise<string> {
  const [entry, from] = [`${BUILT}/entry.js`, `from "${import.meta.resolve(name)}"`];
  const fallback = 'export default Reflect.get(all, "default") ?? all';
  Deno.writeTextFileSync(entry, `import * as all ${from}; export * ${from}; ${fallback}`);
  return await bundle(entry, "cjs").finally(() => Deno.removeSync(entry));
}

async function cached(name: string): Promise<Cached> {
  const { npmPackages } = JSON.parse(await deno("info", "--quiet", "--json", name));
  return Object.values<Cached>(npmPackages).find((one) => one.name === name)!;
}

function* read(folder: string, wanted: RegExp, shownAs: string): Generator<[string, string]> {
  for (const { name, isDirectory } of Deno.readDirSync(folder)) {
    const [path, shown] = [`${folder}/${name}`, `${shownAs}/${name}`];
    if (isDirectory) yield* read(path, wanted, shown);
    else if (wanted.test(name)) yield [shown, Deno.readTextFileSync(path)];
  }
}

function write(name: string, value: unknown): void {
  Deno.writeTextFileSync(`${BUILT}/${name}.json`, JSON.stringify(value));
}

Deno.mkdirSync(BUILT, { recursive: true });
Deno.writeTextFileSync(`${BUILT}/compiler.js`, await bundle("main.ts", "esm"));
const typescript = await cached("typescript");
const libraries = /^lib\.(es|decorators|webworker)(?!.*\.full\.).*\.ts$/;
write("libraries", Object.fromEntries(read(`${typescript.localPath}/lib`, libraries, "/lib")));

const packages: Record<string, object> = {};
for (const [name, parts] of Object.entries(DEFAULTS)) {
  const found = await Promise.all(parts.map(cached));
  const types = found.flatMap((one) => [
    ...read(one.localPath, /\.d\.c?ts$|^package\.json$/, `node_modules/${one.name}`),
  ]);
  const licence = Object.fromEntries(read(found[0].localPath, /^licen[cs]e/i, name));
  const files = {
    "index.js": { code: await commonJs(name), requires: {} },
  };
  write(name, { files, types: Object.fromEntries(types), licence });
  packages[name] = { version: found[0].version, entries: { [name]: "index.js" } };
}
const { origin, pathname } = new URL(typescript.registryUrl); // This drops any credentials.
write("index", { registry: origin + pathname, packages });
