import { defineConfig } from 'vite';

export default defineConfig({
  base: './',
  // The server puts each response's nonce in its place.
  html: { cspNonce: 'CSP_NONCE' },
  build: {
    outDir: '../dist/editor',
    emptyOutDir: true,
    // The content security policy allows no data: URLs.
    assetsInlineLimit: 0,
    license: { fileName: 'THIRD-PARTY-NOTICES.md' },
    // The engine's model only declares things, so what a view does not use (the YAML parser, say) can be left out.
    rolldownOptions: {
      checks: { moduleLevelDirective: false },
      treeshake: { moduleSideEffects: [{ test: /engine[\\/]src[\\/]model/, sideEffects: false }] },
    },
  },
});
