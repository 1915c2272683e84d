import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { minVersion, satisfies } from 'semver';
import { expect, test } from 'vitest';

const read = (file: string) => readFileSync(file, 'utf8');
const { dependencies, engines } = JSON.parse(read('package.json'));
const locked = JSON.parse(read('package-lock.json')).packages;

test('the dependencies are exactly the packages that the product imports', () => {
  const imported = JSON.parse(read('tsconfig.json'))
    .include.flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`))
    .filter((file) => /\.tsx?$/.test(file))
    .flatMap(
      (file) => read(file).match(/(?<=(?: from |import\(|(?<![\w.])resolve\()')(?:@[\w-]+\/)?\w[\w.-]*(?=[/'])/g) ?? [],
    );
  expect([...new Set(imported)].sort()).toEqual(Object.keys(dependencies).sort());
});

test('an installed worker gets the very SDK that the workflow bundle was built with', () => {
  const { version } = locked['node_modules/@temporalio/workflow'];
  for (const name of ['activity', 'client', 'common', 'testing', 'worker', 'workflow']) {
    expect(dependencies[`@temporalio/${name}`]).toBe(version);
  }
});

test('the packages whose internals kdflow uses are pinned', () => {
  for (const name of ['mysql2', 'mssql', 'tedious', 'http-proxy-agent', 'https-proxy-agent'])
    expect(dependencies[name], name).toBe(locked[`node_modules/${name}`].version);
});

// The overrides in package.json keep ESLint's cache on its last releases for Node 20.
test('npm has nothing to warn of: every package runs on the oldest Node that kdflow does, and has a licence', () => {
  const oldest = minVersion(engines.node);
  const faulty = Object.entries(locked).filter(
    ([path, { engines, deprecated, license = existsSync(`${path}/LICENSE`), optional }]) =>
      deprecated || !license || (!optional && !satisfies(oldest, engines?.node ?? '*')),
  );
  expect(faulty.map(([path]) => path)).toEqual([]);
});

// Two copies have two sets of error classes, and `instanceof` fails between them.
test("there is one copy of each of Temporal's packages", () => {
  const copies = Object.keys(locked).flatMap((path) => /@temporalio\/[\w-]+$/.exec(path) ?? []);
  expect(copies).toContain('@temporalio/common');
  expect(copies).toEqual([...new Set(copies)]);
});

test('the lock file names no registry, and has every native package for both processors', () => {
  expect(read('package-lock.json')).not.toContain('"resolved"');
  const nativeFor = (cpu: string) =>
    Object.keys(locked).flatMap((name) => (name.includes(`linux-${cpu}`) ? name.replace(cpu, '') : []));
  expect(nativeFor('arm64')).toEqual(nativeFor('x64'));
  expect(nativeFor('x64')).not.toEqual([]);
});
