// npm run chaos [-- --faults N] [--seed N] [--lines N] [--short]
// --short is one fault of each kind, on six strategies and a small tenant.
import { parseArgs } from 'node:util';
import { FAULTS } from './faults.js';
import { runChaos } from './run.js';

const SECONDS_FOR_A_FAULT = 45;
const FULL = { faults: 200, seed: 1, lines: 3000 };
const SHORT = {
  ...{ faults: Object.keys(FAULTS).length, seed: 7, lines: 1500 },
  only: ['users', 'transfer-out', 'transfers-to-bi', 'materials', 'materials-to-wms', 'numbers'],
};

const options = Object.fromEntries(Object.keys(FULL).map((name) => [name, { type: 'string' } as const]));
const { short, ...given } = parseArgs({ options: { ...options, short: { type: 'boolean' } } }).values;
const numbers = Object.fromEntries(Object.entries(given).map(([name, text]) => [name, Number(text)]));
const settings = { ...(short ? SHORT : FULL), ...numbers };

const began = Date.now();
const seconds = () => Math.round((Date.now() - began) / 1000);
const deadline = AbortSignal.timeout((settings.faults + 20) * SECONDS_FOR_A_FAULT * 1000);
const result = await runChaos({ ...settings, deadline, log: (line) => console.log(`${seconds()} s: ${line}`) });
console.log({ seed: settings.seed, seconds: seconds(), ...result });
process.exitCode = result.problems.length === 0 ? 0 : 1;
