// Bundles the CLI into one folder, a chunk for each command, so that a command loads only what it uses.
import { rmSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const root = fileURLToPath(new URL('..', import.meta.url));
const outdir = process.argv[2] ?? `${root}dist`;

// These are loaded from node_modules: they hold native code, or find their own files at run time.
// The rest are bundled, which drops their unused parts and spares Node hundreds of files: the SDK alone saves 16 MiB.
const external = ['better-sqlite3', 'ccxt', 'pino'];

// This module bundles the page for the browser. It is run here, and its values are shipped in its place.
const pageAssets = {
  name: 'page-assets',
  setup({ onLoad }) {
    onLoad({ filter: /src[\\/]report[\\/].*assets\.ts$/ }, async () => {
      const { script, style } = await import('../src/report/page/assets.ts');
      return { contents: `export const script = ${JSON.stringify(script)}, style = ${JSON.stringify(style)};` };
    });
  },
};

rmSync(outdir, { recursive: true, force: true });
await build({
  absWorkingDir: root,
  entryPoints: { looptrader: 'scripts/bin.mjs', builder: 'src/report/serve/builder.ts' },
  outdir,
  bundle: true,
  splitting: true,
  // Less text for Node to parse at each start. Names stay, so that a stack trace can be read.
  minifyWhitespace: true,
  minifySyntax: true,
  lineLimit: 200,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  external,
  // Its ES modules let the bundle leave out the hundred indicators that we do not use.
  alias: { technicalindicators: './scripts/averages.mjs' },
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=__createRequire(import.meta.url);",
  },
  plugins: [pageAssets],
  logLevel: 'warning',
});
