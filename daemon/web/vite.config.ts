import { defineConfig } from "vite";

export default defineConfig({
  build: {
    target: "es2023",
    cssTarget: ["chrome123", "firefox128", "safari17.5"],
    modulePreload: false,
    chunkSizeWarningLimit: 1200,
    license: { fileName: "assets/licenses.txt" },
    rollupOptions: {
      // Fixed names keep the committed files the same ones from build to build. The daemon forbids caching.
      output: { entryFileNames: "assets/canvas.js", assetFileNames: "assets/canvas[extname]" },
      onwarn: (warning, warn) => warning.code === "MODULE_LEVEL_DIRECTIVE" || warn(warning),
    },
  },
});
