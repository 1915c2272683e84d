// Installs and builds whatever is out of date, so that `npm run demo` and `npm test` work straight after a clone.
// It is also `prepare`, which npm runs after an install, before a pack, and when installing from git.
import { execSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// To standard error, which keeps the output of the command that follows clean.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

const folders = JSON.parse(readFileSync('tsconfig.json', 'utf8')).include;
const sources = folders.flatMap((folder) =>
  ['.', ...readdirSync(folder, { recursive: true })].map((name) => `${folder}/${name}`),
);
const mustBuild =
  changedAt('dist/workflow-bundle.js') <
  Math.max(...[...sources, 'package-lock.json', 'scripts/build.js'].map(changedAt));

// As `prepare`, npm has just installed what it was asked to, though perhaps not the compiler.
const mustInstall =
  process.env.npm_lifecycle_event === 'prepare'
    ? mustBuild && !existsSync('node_modules/typescript')
    : changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json');

// npm hands its own flags down to scripts, --global and --dry-run among them.
if (mustInstall) run('npm ci --include=dev --ignore-scripts --global=false --dry-run=false --prefix .');
if (mustBuild) run(`"${process.execPath}" scripts/build.js`);
