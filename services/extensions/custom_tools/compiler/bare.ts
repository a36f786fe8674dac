/** Imported first: where TypeScript finds `process`, it reaches for the real file system. */

Reflect.deleteProperty(globalThis, "process");
