import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const find = (program: string) => execFileSync("which", [program], { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/build.ts",
  // The limits are only there so that a fault is reported rather than waited on.
  timeout: 180_000,
  expect: { timeout: 40_000 },
  workers: 2,
  fullyParallel: true,
  reporter: "list",
  use: { screenshot: "only-on-failure", actionTimeout: 40_000, viewport: { width: 1440, height: 900 } },
  // Both are the system's own builds. Playwright drives a stock Firefox through WebDriver BiDi.
  projects: [
    {
      name: "chromium",
      use: {
        launchOptions: {
          executablePath: process.env.CHROMIUM ?? find("chromium"),
          args: ["--disable-background-networking", "--disable-component-update", "--no-pings"],
        },
      },
    },
    {
      name: "firefox",
      testIgnore: "*.unit.spec.ts",
      use: {
        browserName: "firefox",
        channel: "moz-firefox",
        launchOptions: { executablePath: process.env.FIREFOX ?? find("firefox-esr") },
      },
    },
  ],
});
