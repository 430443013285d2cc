import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

/** weft serve, in a folder of its own. Files are named from its workflows folder. */
export class Daemon {
  folder = mkdtempSync(join(tmpdir(), "weft-serve-"));
  link = "";
  log = "";
  process?: ChildProcess;

  path = (name: string) => join(this.folder, "workflows", name);
  read = (name: string) => readFileSync(this.path(name), "utf8");

  write(files: Record<string, string>) {
    for (const [name, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(name)), { recursive: true });
      writeFileSync(this.path(name), text);
    }
  }

  /** A second start takes the first one's address. */
  async start(...flags: string[]) {
    const address = this.link ? new URL(this.link).host : "127.0.0.1:0";
    const serving = spawn(process.env.WEFT, ["serve", "--listen", address, ...flags], { cwd: this.folder });
    this.log = "";
    this.process = serving;
    await new Promise<void>((resolve, reject) => {
      const resolveIfUp = () => this.link && this.log.includes("serving") && resolve();
      serving.stdout.on("data", (text) => {
        this.link = /http\S+/.exec(text)[0];
        resolveIfUp();
      });
      serving.stderr.on("data", (text) => {
        this.log += text;
        resolveIfUp();
      });
      serving.on("exit", () => reject(new Error(this.log)));
    });
  }

  /** Runs a command beside the daemon, and returns what it printed. */
  weft(...args: string[]) {
    const { status, stdout, stderr } = spawnSync(process.env.WEFT, args, { cwd: this.folder, encoding: "utf8" });
    if (status !== 0) throw new Error(`weft ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** The history, the latest first. */
  runs = (): { id: string; workflow: string; status: string }[] => JSON.parse(this.weft("runs", "--json"));

  async stop() {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async close() {
    await this.stop();
    rmSync(this.folder, { recursive: true, maxRetries: 3 });
  }
}
