import { join } from "node:path";
import { fileURLToPath } from "node:url";
import grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { Attempt } from "./attempt.js";

/** @import { Call, NodeType } from "./attempt.js" */

const maxMessage = 256 << 20;

/** @param {NodeType[]} types */
export function serve(types) {
  const folder = process.env.PLUGIN_UNIX_SOCKET_DIR;
  if (process.env.WEFT_PLUGIN !== "weft" || !folder) {
    console.error("This is a plugin, which weft starts. Try: weft plugins test ./weft-plugin-node");
    process.exit(1);
  }

  const proto = loadSync(fileURLToPath(new URL("../plugin.proto", import.meta.url)), { defaults: true });
  const server = new grpc.Server({ "grpc.max_receive_message_length": maxMessage });
  server.addService(/** @type {grpc.ServiceDefinition} */ (proto["weft.plugin.v1.Plugin"]), {
    /** @type {grpc.handleUnaryCall<{}, { specs: string[] }>} */
    Describe: (_, answer) => answer(null, { specs: types.map((type) => JSON.stringify(type.spec)) }),
    /** @param {Call} call */
    Run: (call) => new Attempt(call).serve(types),
  });

  const socket = join(folder, "plugin.sock");
  server.bindAsync(`unix:${socket}`, grpc.ServerCredentials.createInsecure(), (error) => {
    if (error) throw error;
    console.log(`1|1|unix|${socket}|grpc`);
  });
  exitWithParent();
}

// An orphan is given a new parent, which is the only sign of it that Node offers.
function exitWithParent() {
  const parent = process.ppid;
  setInterval(() => process.ppid === parent || process.exit(1), 500).unref();
}
