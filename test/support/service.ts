// `kdflow start`, or another command that runs until it is stopped, as a process of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { MAIN } from './processes.js';

export const READY = /Console +(http\S+).*kdflow is running/s;

/** What it needs to find the programs that the tests use, and none of the developer's own settings. */
const INHERITED = Object.fromEntries(
  ['PATH', 'HOME', 'XDG_CACHE_HOME', 'KDFLOW_CACHE', 'KDFLOW_TEMPORAL_CLI', 'KDFLOW_MYSQLD'].map((name) => [
    name,
    process.env[name],
  ]),
);

/** `log` is its standard output, and `said` its standard error. */
export function spawnService(cwd: string, ...args: string[]) {
  const child = spawn(process.execPath, [MAIN, ...args], { cwd, env: { ...INHERITED, COLUMNS: '10000' } });
  const exited = once(child, 'close').then(([code]) => code);
  const service = {
    ...{ child, exited, log: '', said: '' },
    /** Waits for its output to match, and fails if it ends first. */
    async shows(pattern: RegExp) {
      const deadline = Date.now() + 120_000;
      for (let ended = false; ; ended = await Promise.race([exited.then(() => true), sleep(50, false)])) {
        const found = pattern.exec(service.log + service.said);
        if (found) return found;
        if (ended || Date.now() > deadline) throw new Error(`No ${pattern} in:\n${service.log}${service.said}`);
      }
    },
    kill: (signal: NodeJS.Signals = 'SIGKILL') => (child.kill(signal), exited),
  };
  child.stdout.setEncoding('utf8').on('data', (chunk) => (service.log += chunk));
  child.stderr.setEncoding('utf8').on('data', (chunk) => (service.said += chunk));
  onTestFinished(async () => void (await service.kill()));
  return service;
}

export const spawnStart = (cwd: string, ...args: string[]) =>
  spawnService(cwd, 'start', '--listen', '127.0.0.1:0', ...args);
