// The page's script and style sheet. scripts/build.mjs runs this module once and ships its values in its place, so
// only a run from source needs esbuild.
import { build } from 'esbuild';
import { packagePath } from '../../lib/paths.ts';

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [packagePath(`src/report/client/${entry}`)],
    bundle: true,
    minify: true,
    write: false,
    target: ['chrome111', 'firefox115', 'safari16.4'],
    logLevel: 'silent',
  });
  return outputFiles.map((file) => file.text).join('');
}

export const [script, style] = await Promise.all([bundle('main.ts'), bundle('page.css')]);
