// npm run chaos [-- --faults N] [--seed N] [--lines N]
import { parseArgs } from 'node:util';
import { runChaos } from './run.js';

const SECONDS_FOR_A_FAULT = 30;
const defaults = { faults: '200', seed: '1', lines: '10000' };
const options = Object.fromEntries(
  Object.entries(defaults).map(([name, value]) => [name, { type: 'string', default: value } as const]),
);
const { faults, seed, lines } = Object.fromEntries(
  Object.entries(parseArgs({ options }).values).map(([name, text]) => [name, Number(text)]),
);

const began = Date.now();
const deadline = AbortSignal.timeout((faults + 20) * SECONDS_FOR_A_FAULT * 1000);
const result = await runChaos({ faults, seed, lines, deadline, log: console.log });
console.log({ seed, minutes: Math.round((Date.now() - began) / 60_000), ...result });
process.exitCode = result.problems.length === 0 ? 0 : 1;
