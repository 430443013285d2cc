import * as arrow from "apache-arrow";
import { Failure } from "./failure.js";

/**
 * @typedef {{ name: string, type: string }} Column
 * @typedef {{ name: string, data: arrow.Data }} Field
 * @typedef {{ length: number, columns: Field[], extras: Field[] }} Batch Extras are styles, exceptions and origins.
 * @typedef {{ id: bigint, level: bigint, message: string }} Exception
 */

const text = new arrow.Utf8();
const int = new arrow.Int64();
const arrowTypes = { text, int, timestamp: new arrow.TimestampMicrosecond("UTC") };

/**
 * @param {Uint8Array} bytes
 * @param {number} width How many of the fields are columns.
 * @returns {Batch}
 */
export function decode(bytes, width) {
  const reader = arrow.RecordBatchReader.from(bytes).open();
  const names = reader.schema.names;
  const [{ numRows, data }] = reader.readAll();
  const fields = data.children.map((data, i) => ({ name: String(names[i]), data }));
  return { length: numRows, columns: fields.slice(0, width), extras: fields.slice(width) };
}

/** @param {Batch} batch */
export function encode({ length, columns, extras }) {
  const fields = [...columns, ...extras];
  const schema = new arrow.Schema(fields.map(({ name, data }) => new arrow.Field(name, data.type, true)));
  const children = fields.map(({ data }) => data);
  const data = arrow.makeData({ type: new arrow.Struct(schema.fields), length, children });
  // The constructor merges fields by name, but a column may be named as an extra is.
  const batch = Object.assign(new arrow.RecordBatch(schema, data), { schema });
  return arrow.RecordBatchStreamWriter.writeAll([batch]).toUint8Array(true);
}

/**
 * @param {{ name: string, type: keyof typeof arrowTypes }} column
 * @param {unknown[]} values Strings, bigints, or for timestamps whole milliseconds.
 */
export function columnOf({ name, type }, values) {
  return fieldOf(name, arrowTypes[type], values);
}

/**
 * @param {readonly { name: string, type: keyof typeof arrowTypes }[]} columns
 * @param {Record<string, unknown>[]} records
 * @returns {Batch}
 */
export function batchOf(columns, records) {
  /** @param {string} name */
  const valuesOf = (name) => records.map((record) => record[name]);
  return { length: records.length, columns: columns.map((c) => columnOf(c, valuesOf(c.name))), extras: [] };
}

/**
 * Finds the column that the setting `column` names, and gives a reader of its cells.
 * @param {Column[]} columns
 * @param {string} name
 * @returns {(batch: Batch) => (string | null)[]}
 */
export function textColumn(columns, name) {
  const index = columns.findIndex((column) => column.name === name);
  if (index < 0) throw new Failure("unknownColumn", "column", `there is no column "${name}"`);
  const { type } = columns[index];
  if (type !== "text" && type !== "null") throw new Failure("notText", "column", `"${name}" is ${type}, not text`);
  return (batch) => {
    const { data } = batch.columns[index];
    if (arrow.DataType.isNull(data.type)) return Array(batch.length).fill(null);
    // Arrow's own decoder would drop a leading byte order mark.
    const { values, valueOffsets } = /** @type {arrow.Data<arrow.Utf8>} */ (data);
    const bytes = Buffer.from(values.buffer, values.byteOffset, values.byteLength);
    return Array.from({ length: batch.length }, (_, row) =>
      data.getValid(row) ? bytes.toString("utf8", valueOffsets[row], valueOffsets[row + 1]) : null,
    );
  };
}

/**
 * Adds exceptions to those that the rows already have.
 * @param {Batch} batch
 * @param {Exception[][]} raised A list for each row.
 * @returns {Batch}
 */
export function withExceptions(batch, raised) {
  if (raised.every((list) => list.length === 0)) return batch;
  const lists = /** @type {const} */ (["id", "level", "message"]).map((part) => {
    const name = `exceptions:${part}`;
    const field = batch.extras.find((extra) => extra.name === name);
    const earlier = field && arrow.makeVector(field.data);
    const values = raised.map((list, row) => [...(earlier?.get(row) ?? []), ...list.map((added) => added[part])]);
    return fieldOf(name, new arrow.List(new arrow.Field("item", part === "message" ? text : int, true)), values);
  });
  return { ...batch, extras: [...batch.extras.filter(({ name }) => !name.startsWith("exceptions:")), ...lists] };
}

/**
 * @param {string} name
 * @param {arrow.DataType} type
 * @param {unknown[]} values
 * @returns {Field}
 */
function fieldOf(name, type, values) {
  const builder = arrow.makeBuilder({ type, nullValues: [null] });
  for (const value of values) builder.append(value);
  return { name, data: builder.finish().flush() };
}
