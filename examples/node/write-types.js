// Writes the WIT's TypeScript declarations to types/, for tsc and for editors.

import { fileURLToPath } from "node:url";
import { generateHostTypes, writeFiles } from "@bytecodealliance/jco-transpile";

const here = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));
const options = { name: "discussion", outDir: here("types") };
await writeFiles(await generateHostTypes(here("../../wit"), { ...options, instantiation: { tag: "sync" } }));
