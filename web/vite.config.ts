import react from "@vitejs/plugin-react";
import { defaultClientConditions, defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  // The Markdown parser's browser build decodes entities through innerHTML, which the page's policy forbids.
  resolve: { conditions: ["worker", ...defaultClientConditions] },
  build: {
    target: ["chrome123", "firefox128", "safari17.5"],
    modulePreload: false,
    assetsInlineLimit: 0,
    license: { fileName: "licenses.md" },
    reportCompressedSize: false,
    // One script, so that an open page never loads code from whatever holds the port later.
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      output: { codeSplitting: false, entryFileNames: "board.js", assetFileNames: "[name][extname]" },
    },
  },
});
