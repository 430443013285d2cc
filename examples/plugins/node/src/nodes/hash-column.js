import { createHash } from "node:crypto";
import { columnOf, textColumn, withExceptions } from "../batch.js";
import { Failure } from "../failure.js";

/** @type {import("../attempt.js").NodeType} */
export const hashColumn = {
  spec: {
    type: "hash-column",
    help: "Adds the SHA-256 of a text column, in hex. An empty text raises a warning, and null gives null.",
    settings: [
      { name: "column", kind: "text", required: true, help: "The text column to hash." },
      { name: "into", kind: "text", required: true, help: "The name of the new column." },
    ],
    example: {
      settings: 'column = "name"\ninto = "hash"',
      rows: JSON.stringify([{ name: "Ines" }, { name: "" }]),
    },
  },

  async run(attempt, { column, into }) {
    const rows = await attempt.openRows();
    const textsOf = textColumn(rows.columns, column);
    if (rows.columns.some(({ name }) => name === into)) {
      throw new Failure("columnExists", "into", `there is already a column "${into}"`);
    }
    const added = /** @type {const} */ ({ name: into, type: "text" });

    async function* batches() {
      for await (const batch of rows.batches) {
        const texts = textsOf(batch);
        const hashes = texts.map((text) => (text === null ? null : createHash("sha256").update(text).digest("hex")));
        const raised = texts.map((text) => (text === "" ? [attempt.warn(`"${column}" is empty`)] : []));
        // The new column goes last, so that the styles keep their numbers.
        yield withExceptions({ ...batch, columns: [...batch.columns, columnOf(added, hashes)] }, raised);
      }
    }
    await attempt.output([...rows.columns, added], batches());
  },
};
