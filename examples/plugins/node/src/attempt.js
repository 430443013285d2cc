import { once } from "node:events";
import { createConnection } from "node:net";
import { resolve } from "node:path";
import { describeFailure } from "./failure.js";
import { readFrames, writeFrames } from "./frames.js";

/**
 * @import { ServerDuplexStream } from "@grpc/grpc-js"
 * @import { Batch, Column } from "./batch.js"
 * @typedef {{ type: string, settings: string, dir: string }} Operation
 * @typedef {{ id: number, error: string, socket: string, schema: Column[] }} Reply
 * @typedef {ServerDuplexStream<{ start?: Operation, reply?: Reply, cancel?: {} }, object>} Call
 * @typedef {object} NodeType
 * @property {{ type: string } & Record<string, unknown>} spec
 * @property {(attempt: Attempt, settings: Record<string, string>) => Promise<void>} run
 */

/** One attempt at one operation: the plugin's side of the call `Run`. */
export class Attempt {
  #call;
  #dir = "";
  #lastRequest = 0;
  #lastException = 0n;
  #abort = new AbortController();
  /** @type {Map<number, (reply: Reply) => void>} */
  #waiting = new Map();
  signal = this.#abort.signal;

  /** @param {Call} call */
  constructor(call) {
    this.#call = call;
  }

  /** @param {NodeType[]} types */
  serve(types) {
    const cancel = () => this.#abort.abort(new Error("cancelled"));
    this.#call.on("cancelled", cancel);
    this.#call.on("data", (message) => {
      if (message.start) this.#run(types, message.start);
      else if (message.reply) this.#waiting.get(message.reply.id)?.(message.reply);
      else if (message.cancel) cancel();
    });
  }

  /** @param {string} setting */
  path(setting) {
    return resolve(this.#dir, setting);
  }

  async openRows() {
    const { socket, schema } = await this.#request({ openRows: {} });
    return { columns: schema, batches: readFrames(await this.#connect(socket), schema.length) };
  }

  /**
   * Writes the whole of the port `out`.
   * @param {Column[]} columns
   * @param {Iterable<Batch> | AsyncIterable<Batch>} batches
   */
  async output(columns, batches) {
    const { socket } = await this.#request({ output: { port: "out", schema: columns } });
    await writeFrames(await this.#connect(socket), batches);
  }

  /** @param {{ repeatable: boolean }} permit */
  async permit(permit) {
    await this.#request({ permit });
  }

  /**
   * Records a warning, and gives what ties it to a row.
   * @param {string} message
   */
  warn(message) {
    this.#call.write({ raised: { exceptions: [{ level: "warning", message }] } });
    return { id: ++this.#lastException, level: 1n, message };
  }

  /**
   * @param {NodeType[]} types
   * @param {Operation} operation
   */
  async #run(types, operation) {
    this.#dir = operation.dir;
    try {
      const type = types.find(({ spec }) => spec.type === operation.type);
      if (!type) throw new Error(`there is no node type "${operation.type}"`);
      await type.run(this, JSON.parse(operation.settings));
      this.#call.write({ done: {} });
    } catch (error) {
      this.#call.write({ done: { failure: describeFailure(error) } });
    }
    this.#call.end();
  }

  /**
   * @param {object} body
   * @returns {Promise<Reply>}
   */
  #request(body) {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.signal.addEventListener("abort", () => reject(this.signal.reason));
      const id = ++this.#lastRequest;
      this.#waiting.set(id, (reply) => (reply.error ? reject(new Error(reply.error)) : resolve(reply)));
      this.#call.write({ id, ...body });
    });
  }

  /** @param {string} path */
  async #connect(path) {
    const socket = createConnection({ path, signal: this.signal });
    // The next read or write reports the error. With no listener, it would end the process before the clean-up.
    socket.on("error", () => {});
    await once(socket, "connect");
    return socket;
  }
}
