import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  root: "web",
  plugins: [react(), tailwindcss()],
  build: {
    outDir: "../dist/web",
    emptyOutDir: true,
    // An inlined font would be a data: URL, which the content security policy refuses.
    assetsInlineLimit: 0,
    rolldownOptions: {
      // A dependency's "use no memo" means nothing to a bundle.
      checks: { moduleLevelDirective: false },
      output: {
        codeSplitting: {
          groups: [
            // These outlive most upgrades in the browser's cache.
            { name: "libraries", test: /node_modules[\\/](react|react-dom|scheduler|zod)[\\/]/ },
            // In one file, what the first paint needs also runs in the order in which main.tsx imports it.
            { name: "start", tags: ["$initial"] },
            // Left alone, each is a file of its own, and a page waits on dozens of requests, six at a time.
            { name: "parts", test: /[\\/](lucide-react|web[\\/]ui)[\\/](?!people-picker)/, minShareCount: 2 },
          ],
        },
      },
    },
  },
});
