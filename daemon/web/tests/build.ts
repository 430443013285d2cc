import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Builds weft with the page as it is in dist, unless WEFT names a binary. */
export default function build() {
  if (process.env.WEFT) return;
  const folder = mkdtempSync(join(tmpdir(), "weft-canvas-"));
  process.env.WEFT = join(folder, "weft");
  execFileSync("go", ["build", "-o", process.env.WEFT, "../cmd/weft"], { stdio: "inherit" });
  return () => rmSync(folder, { recursive: true });
}
