import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { batchOf } from "../batch.js";
import { Failure } from "../failure.js";

const rowsPerBatch = 10_000;
const columns = /** @type {const} */ ([
  { name: "name", type: "text" },
  { name: "size", type: "int" },
  { name: "modified", type: "timestamp" },
]);

/** @type {import("../attempt.js").NodeType} */
export const listFiles = {
  spec: {
    type: "list-files",
    role: "source",
    help: "Lists a folder's files in order of name, as the columns name, size and modified.",
    settings: [{ name: "folder", kind: "text", required: true, help: "The folder. Those inside it are left out." }],
    example: { settings: 'folder = "inbox"', files: { "inbox/a.txt": "one\n" } },
  },

  async run(attempt, settings) {
    const folder = attempt.path(settings.folder);
    const names = await readdir(folder).catch((error) => {
      throw new Failure("unreadableFolder", "folder", error.message);
    });

    async function* batches() {
      let files = [];
      for (const name of names.sort()) {
        attempt.signal.throwIfAborted();
        const info = await stat(join(folder, name), { bigint: true }).catch((error) => {
          // A file that was removed meanwhile, or a broken link, is no fault.
          if (error.code !== "ENOENT") throw error;
        });
        if (info?.isFile()) files.push({ name, size: info.size, modified: Number(info.mtimeMs) });
        if (files.length === rowsPerBatch) {
          yield batchOf(columns, files);
          files = [];
        }
      }
      if (files.length > 0) yield batchOf(columns, files);
    }
    await attempt.output([...columns], batches());
  },
};
