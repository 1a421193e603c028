// What one call of the component may touch.

import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { Folder, refusal } from "./folder.js";

/** @import { Scope } from "./types/interfaces/okstra-discussion-files.js" */

/**
 * @typedef {object} Grants Each key that is left out grants nothing.
 * @property {string} [project] The project's root, without symlinks, to read.
 * @property {{ key: string, folder: string }} [task] As `resolve-task` gave it, to write and to lock.
 * @property {boolean} [briefs] Writes in `.okstra/briefs/`.
 */

const LOCK_PATIENCE_SECONDS = "5";

class Lock {
  constructor(/** @type {() => void} */ unlock) {
    this[Symbol.dispose] = unlock;
  }
}

export class Imports {
  /** @type {number | undefined} */
  #lockFile;

  constructor(/** @type {Grants} */ grants) {
    this.grants = grants;
  }

  byInterface() {
    return {
      "okstra:discussion/files": { Folder, open: this.open.bind(this) },
      "okstra:discussion/locks": { Lock, acquire: this.acquire.bind(this) },
      "okstra:discussion/tools": {
        memoryAdd() {
          throw refusal("denied", "This host has no Memory Book.");
        },
      },
    };
  }

  open(/** @type {Scope} */ scope) {
    const { project, task, briefs } = this.grants;
    const isOwnProject = !("val" in scope) || scope.val === undefined;
    if (project && isOwnProject) {
      if (scope.tag === "source") return new Folder(project, "", false);
      if (scope.tag === "store") return new Folder(project, ".okstra", false);
      if (scope.tag === "briefs" && briefs) return new Folder(project, ".okstra/briefs", true);
      // The component named this folder, so it must not be a wider one.
      if (scope.tag === "task" && task && /^tasks\/[^/.][^/]*\/[^/.][^/]*$/.test(task.folder)) {
        return new Folder(project, `.okstra/${task.folder}`, true);
      }
    }
    throw refusal("denied", `The scope ${scope.tag} was not granted.`);
  }

  acquire() {
    const { project, task } = this.grants;
    if (!project || !task) throw refusal("denied", "The lock was not granted.");
    createStore(new Folder(project, ".okstra", true), task.key.split(":")[0]);
    this.#lockFile = this.open({ tag: "task" }).write("discussion/.lock", (place) => fs.openSync(place, "a"));
    // Node has no flock(2). The lock belongs to the open file, so it is still ours when flock(1) has exited.
    const flock = spawnSync("flock", ["-w", LOCK_PATIENCE_SECONDS, "0"], { stdio: [this.#lockFile] });
    if (flock.status === 0) return new Lock(() => this.unlock());
    this.unlock();
    if (flock.error) throw refusal("io", `Cannot run flock: ${flock.error.message}.`);
    throw refusal("locked", "Another writer holds the discussion's lock.");
  }

  unlock() {
    if (this.#lockFile !== undefined) fs.closeSync(this.#lockFile);
    this.#lockFile = undefined;
  }
}

/** Keeps the project's id when its folder is renamed, and keeps git from changing the bytes under a digest. */
function createStore(/** @type {Folder} */ store, /** @type {string} */ projectId) {
  const files = { "project.json": JSON.stringify({ format: 1, projectId }), ".gitattributes": "* -text" };
  for (const [name, text] of Object.entries(files)) {
    if (!store.read(name, 0n, 0)) store.create(name, { tag: "text", val: `${text}\n` });
  }
}
