import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

const read = (file: string) => readFileSync(file, 'utf8');
const { dependencies } = JSON.parse(read('package.json'));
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
