// Checks that the folders of src import one way, type imports and dynamic imports included, and that a type's name has
// one meaning.
import { globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import { expect, it } from 'vitest';

/** Each top-level folder may import only those before it. */
const LAYERS =
  'lib domain config journal perceive decide execute review learn loop backtest report messages adapters app cli'.split(
    ' ',
  );

const src = join(import.meta.dirname, '../src');
const sources = globSync('**/*.ts', { cwd: src }).map((file) => ({
  file,
  text: readFileSync(join(src, file), 'utf8'),
}));
const findAll = (pattern) =>
  sources.flatMap(({ file, text }) => [...text.matchAll(pattern)].map(([, found]) => ({ file, found })));

const imports = findAll(/(?:from |import ?\(?)'(\.[^']+\.ts)'/g).map(({ file, found }) => ({
  from: file,
  to: join(dirname(file), found),
}));
const label = ({ from, to }) => `${from} imports ${to}`;

it('each top-level folder imports only the layers before it', () => {
  const layer = (file) => LAYERS.indexOf(file.split('/')[0]);
  expect(imports.length).toBeGreaterThan(100);
  expect(imports.filter(({ from, to }) => layer(to) < 0 || layer(to) > layer(from)).map(label)).toEqual([]);
});

it('no folder, at any depth, is on an import circle', () => {
  const crossing = imports.filter(({ from, to }) => dirname(from) !== dirname(to));
  const byFolder = Map.groupBy(crossing, ({ from }) => dirname(from));
  const leadsBack = ({ from, to }) => {
    const reached = new Set([dirname(to)]);
    for (const folder of reached) for (const next of byFolder.get(folder) ?? []) reached.add(dirname(next.to));
    return reached.has(dirname(from));
  };
  expect(crossing.filter(leadsBack).map(label)).toEqual([]);
});

it('no class, interface or type name is defined twice', () => {
  const types = findAll(/^(?:export )?(?:abstract )?(?:class|interface|type) (\w+)/gm);
  const twice = [...Map.groupBy(types, ({ found }) => found).values()].filter((uses) => uses.length > 1);
  expect(types.length).toBeGreaterThan(100);
  expect(twice.flat().map(({ file, found }) => `${found} in ${file}`)).toEqual([]);
});
