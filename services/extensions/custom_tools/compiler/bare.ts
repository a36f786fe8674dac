/** Import this before TypeScript, which uses the real file system if it finds `process`. */

Reflect.deleteProperty(globalThis, "process");
