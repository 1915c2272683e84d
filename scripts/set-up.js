// Lets `npm run demo` and `npm test` work straight after a clone: installs and builds whatever is out of date.
import { execSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
// To standard error, which keeps the output of the command that follows clean.
const run = (command) => execSync(command, { stdio: ['ignore', 2, 2] });

if (changedAt('node_modules/.package-lock.json') < changedAt('package-lock.json')) run('npm ci --include=dev');

const folders = JSON.parse(readFileSync('tsconfig.json', 'utf8')).include;
const sources = folders.flatMap((folder) =>
  readdirSync(folder, { recursive: true }).map((name) => `${folder}/${name}`),
);
if (changedAt('dist/workflow-bundle.js') < Math.max(...sources.map(changedAt))) run('npm run --silent build');
