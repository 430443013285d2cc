import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/build.ts",
  // The limits are only there so that a fault is reported rather than waited on.
  timeout: 180_000,
  expect: { timeout: 40_000 },
  workers: 2,
  reporter: "list",
  use: {
    screenshot: "only-on-failure",
    actionTimeout: 40_000,
    viewport: { width: 1440, height: 900 },
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
      args: ["--disable-background-networking", "--disable-component-update", "--no-pings"],
    },
  },
});
