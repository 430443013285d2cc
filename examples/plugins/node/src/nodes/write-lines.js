import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { batchOf, textColumn } from "../batch.js";
import { Failure } from "../failure.js";

const receipt = /** @type {const} */ ([
  { name: "rows", type: "int" },
  { name: "target", type: "text" },
]);

/** @type {import("../attempt.js").NodeType} */
export const writeLines = {
  spec: {
    type: "write-lines",
    role: "sink",
    help: "Writes a text column to a file, a line for each row, and replaces the file in one step.",
    settings: [
      { name: "path", kind: "text", required: true, help: "The file. Missing folders are made." },
      { name: "column", kind: "text", required: true, help: "The text column to write. Null gives an empty line." },
    ],
    example: {
      settings: 'path = "out/names.txt"\ncolumn = "name"',
      rows: JSON.stringify([{ name: "Ines" }, { name: "Jon" }]),
    },
  },

  async run(attempt, { path, column }) {
    const rows = await attempt.openRows();
    const textsOf = textColumn(rows.columns, column);
    const target = attempt.path(path);
    if (target === attempt.path(".")) throw new Failure("notAFile", "path", `"${path}" names no file`);
    let count = 0n;

    async function* lines() {
      for await (const batch of rows.batches) {
        const texts = textsOf(batch);
        count += BigInt(texts.length);
        yield texts.map((text) => `${text ?? ""}\n`).join("");
      }
    }

    // Missing folders are made only after the permit, so that a cancelled attempt leaves none.
    const staged = join(nearestFolder(target), `.weft-${randomUUID()}.tmp`);
    try {
      await writeFile(staged, lines(), { flag: "wx", flush: true });
      await attempt.permit({ repeatable: true });
      await mkdir(dirname(target), { recursive: true });
      await rename(staged, target);
    } finally {
      await rm(staged, { force: true });
    }
    await attempt.output([...receipt], [batchOf(receipt, [{ rows: count, target }])]);
  },
};

/**
 * @param {string} path
 * @returns {string}
 */
function nearestFolder(path) {
  const folder = dirname(path);
  return existsSync(folder) ? folder : nearestFolder(folder);
}
