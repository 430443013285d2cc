import { pipeline } from "node:stream/promises";
import { decode, encode } from "./batch.js";

/**
 * @import { Socket } from "node:net"
 * @import { Batch } from "./batch.js"
 */

const headerSize = 4;

/**
 * Gives a table's batches, and throws if it did not end clean.
 * @param {Socket} socket
 * @param {number} width How many columns it has.
 */
export async function* readFrames(socket, width) {
  const chunks = socket[Symbol.asyncIterator]();
  let rest = Buffer.alloc(0);

  /** @param {number} size */
  async function take(size) {
    // A buffer of its own keeps the frame aligned for Arrow's typed arrays.
    const bytes = Buffer.alloc(size);
    for (let filled = 0; filled < size; ) {
      if (rest.length === 0) {
        const next = await chunks.next();
        if (next.done) throw new Error("the input did not end clean");
        rest = next.value;
      }
      const copied = rest.copy(bytes, filled);
      rest = rest.subarray(copied);
      filled += copied;
    }
    return bytes;
  }

  try {
    for (;;) {
      const size = (await take(headerSize)).readUInt32LE();
      if (size === 0) return;
      yield decode(await take(size), width);
    }
  } finally {
    socket.destroy();
  }
}

/**
 * Returns once the system has taken the end mark.
 * @param {Socket} socket
 * @param {Iterable<Batch> | AsyncIterable<Batch>} batches
 */
export function writeFrames(socket, batches) {
  return pipeline(async function* () {
    for await (const batch of batches) {
      const bytes = encode(batch);
      yield header(bytes.length);
      yield bytes;
    }
    yield header(0);
  }, socket);
}

/** @param {number} size */
function header(size) {
  const bytes = Buffer.alloc(headerSize);
  bytes.writeUInt32LE(size);
  return bytes;
}
