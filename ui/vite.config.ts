import { svelte } from "@sveltejs/vite-plugin-svelte";
import { defineConfig } from "vite";

export default defineConfig({
  root: "pages",
  plugins: [svelte({ configFile: "../svelte.config.js" })],
  logLevel: "warn",
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    target: "safari16",
    modulePreload: { polyfill: false },
    rollupOptions: { input: ["pages/main.html", "pages/panel.html", "pages/popout.html"] },
  },
});
