// The `folder` resource: paths that do not lead out, and writes that are on disk when they return.

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { dirname, join, sep } from "node:path";

/** @import { Chunk, Content } from "./types/interfaces/okstra-discussion-files.js" */

/** A worker may cite any path. That is no failure of the machine, so it must not be `io`. */
const BAD_PATH = /^(EACCES|ELOOP|ENAMETOOLONG|ENOENT|ENOTDIR|ERR_INVALID_ARG_VALUE)$/;

/** jco hands an error's `payload` to the component as the `err` case. Any other error is a trap. */
export function refusal(/** @type {string} */ code, /** @type {string} */ message) {
  return Object.assign(new Error(message), { payload: { code, message, hints: [] } });
}

/** @type {<T>(action: () => T) => T} */
function refusingOnFailure(action) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof Error) || "payload" in error) throw error;
    throw refusal("code" in error && BAD_PATH.test(`${error.code}`) ? "denied" : "io", error.message);
  }
}

/** @type {<T>(path: string, flags: string | number, use: (file: number) => T) => T} */
function withFile(path, flags, use) {
  const file = fs.openSync(path, flags);
  try {
    return use(file);
  } finally {
    fs.closeSync(file);
  }
}

function sync(/** @type {string} */ path) {
  withFile(path, "r", fs.fsyncSync);
}

function makeFolder(/** @type {string} */ path) {
  if (fs.existsSync(path)) return;
  makeFolder(dirname(path));
  fs.mkdirSync(path, { recursive: true });
  sync(dirname(path));
}

/** @type {(path: string, data: string | Uint8Array) => string} */
function writeBeside(path, data) {
  const temporary = join(dirname(path), `.${randomUUID()}.tmp`);
  fs.writeFileSync(temporary, data, { flag: "wx", flush: true });
  return temporary;
}

export class Folder {
  /**
   * @param {string} project The project's root, without symlinks.
   * @param {string} base From the root; empty for the source.
   * @param {boolean} writable
   */
  constructor(project, base, writable) {
    this.project = project;
    this.base = base;
    this.writable = writable;
  }

  /** A symlink is followed only in the source, and only to another file of the project. */
  #locate(/** @type {string} */ path) {
    const names = `${this.base}/${path}`.split("/");
    if (path.startsWith("/") || names.includes("..")) throw refusal("denied", `${path} leads out of its folder.`);
    return names.reduce((parent, name) => {
      const place = join(parent, name);
      const isLink = fs.lstatSync(place, { throwIfNoEntry: false })?.isSymbolicLink();
      if (isLink && (this.base || !fs.realpathSync(place).startsWith(this.project + sep))) {
        throw refusal("denied", `${place} is a symlink.`);
      }
      return place;
    }, this.project);
  }

  /** @type {<T>(path: string, change: (place: string) => T) => T} */
  write(path, change) {
    if (!this.writable) throw refusal("denied", `A write to ${path} was not granted.`);
    return refusingOnFailure(() => {
      const place = this.#locate(path);
      makeFolder(dirname(place));
      const result = change(place);
      sync(place);
      sync(dirname(place));
      return result;
    });
  }

  /** @type {(path: string, offset: bigint, limit: number) => Chunk | undefined} */
  read(path, offset, limit) {
    return refusingOnFailure(() => {
      const place = this.#locate(path);
      const found = fs.statSync(place, { throwIfNoEntry: false });
      if (!found) return undefined;
      if (!found.isFile()) throw refusal("denied", `${place} is not a file.`);
      const room = Buffer.alloc(Math.max(0, Math.min(limit, found.size - Number(offset))));
      const bytes = withFile(place, "r", (file) => room.subarray(0, fs.readSync(file, room, { position: offset })));
      /** @type {Content} */
      const content = isUtf8(bytes) ? { tag: "text", val: bytes.toString() } : { tag: "bytes", val: bytes };
      return { content, size: BigInt(found.size) };
    });
  }

  /** @type {(path: string) => string[]} */
  entries(path) {
    return refusingOnFailure(() => {
      const place = this.#locate(path);
      return fs.statSync(place, { throwIfNoEntry: false })?.isDirectory() ? fs.readdirSync(place) : [];
    });
  }

  /** @type {(path: string, text: string) => void} */
  append(path, text) {
    this.write(path, (place) => fs.appendFileSync(place, text));
  }

  /** @type {(path: string, size: bigint) => void} */
  truncate(path, size) {
    this.write(path, (place) => fs.truncateSync(place, Number(size)));
  }

  /** @type {(path: string, content: Content) => boolean} */
  create(path, content) {
    return this.write(path, (place) => {
      const temporary = writeBeside(place, content.val);
      try {
        // Unlike a rename, a link never replaces a file.
        fs.linkSync(temporary, place);
        return true;
      } catch (error) {
        if (fs.existsSync(place)) return false;
        throw error;
      } finally {
        fs.unlinkSync(temporary);
      }
    });
  }

  /** @type {(path: string, text: string) => void} */
  replace(path, text) {
    this.write(path, (place) => fs.renameSync(writeBeside(place, text), place));
  }

  /** @type {(path: string, to: string) => void} */
  rename(path, to) {
    this.write(to, (place) => fs.renameSync(this.#locate(path), place));
  }
}
