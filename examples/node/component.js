// Turns the component into JavaScript with jco, and runs each call in an instance of its own.

import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { transpile } from "@bytecodealliance/jco-transpile";
import { WASIShim } from "@bytecodealliance/preview2-shim/instantiation";
import { Imports } from "./imports.js";

/** @import { Discussion } from "./types/discussion.js" */
/** @import { Grants } from "./imports.js" */

/**
 * Transpiling takes seconds, so its files are kept. A real host would do it once, when it is built.
 * @param {string} path
 * @returns {Promise<Record<string, Uint8Array>>}
 */
async function transpiled(path) {
  const cache = new URL("node_modules/.cache/", import.meta.url);
  const kept = new URL(createHash("sha256").update(readFileSync(path)).digest("hex"), cache);
  if (!existsSync(kept)) {
    const { files } = await transpile(path, { name: "discussion", instantiation: "sync" });
    const unfinished = new URL(`${process.pid}.tmp`, cache);
    mkdirSync(cache, { recursive: true });
    writeFileSync(unfinished, serialize(files));
    renameSync(unfinished, kept);
  }
  return deserialize(readFileSync(kept));
}

/**
 * @param {string} path
 * @returns {Promise<<T>(grants: Grants, call: (guest: Discussion) => T) => T>}
 */
export async function load(path) {
  const files = await transpiled(path);
  const source = Buffer.from(files["discussion.js"]).toString("base64");
  const { instantiate } = await import(`data:text/javascript;base64,${source}`);
  const cores = Object.keys(files).filter((name) => name.endsWith(".wasm"));
  const modules = new Map(cores.map((name) => [name, new WebAssembly.Module(Buffer.from(files[name]))]));
  const wasi = new WASIShim({ sandbox: { preopens: {}, env: {}, args: [], enableNetwork: false } });

  return (grants, call) => {
    const imports = new Imports(grants);
    try {
      const all = { ...wasi.getImportObject(), ...imports.byInterface() };
      return call(instantiate((/** @type {string} */ name) => modules.get(name), all));
    } finally {
      // After a trap the component has dropped nothing.
      imports.unlock();
    }
  };
}

/**
 * jco throws a refusal as the WIT's bare `error` record, and a trap as an `Error`.
 * @param {Error | { code: string, message: string }} error
 */
export function exitOnRefusal(error) {
  console.error(error instanceof Error ? error : `${error.code}: ${error.message}`);
  process.exit(1);
}
