import { once } from 'node:events';
import { readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { Fault } from '../../activities/runtime/fault.js';
import type { Practice, PracticeOptions } from '../../sandbox/practice/index.js';
import type { Invocation } from '../invocation.js';
import { writeNew } from '../write-new.js';

type Flags = Omit<PracticeOptions, 'lacking'> & { lacking?: number; print: 'env' | 'config'; write?: boolean };

export async function simulateCommand(invocation: Invocation, { lacking = 0, ...flags }: Flags): Promise<void> {
  const { terminal, configFile } = invocation;
  const { startPractice } = await import('../../sandbox/practice/index.js');
  terminal.say(`Starting the practice tenant${flags.services ? ', MySQL and Temporal' : ''}…`);
  const practice = await startPractice({ ...flags, lacking }).catch(explain);
  const listening = new AbortController();
  try {
    const settings = `${practice[flags.print]}\n`;
    const file = flags.write && (flags.print === 'env' ? join(dirname(configFile), '.env') : configFile);
    if (!file) terminal.print(practice[flags.print]);
    else if (!writeNew(file, settings)) {
      throw new Fault('BadRequest', `${file} is already there, and was kept.\nPractise in a new folder.`);
    }
    const stopped = ['SIGINT', 'SIGTERM'].map((name) => once(process, name, { signal: listening.signal }));
    terminal.say(invitation(practice, flags));
    await Promise.any(stopped);
    // Its addresses end with this process. A file that someone has changed is theirs.
    if (file && (await readFile(file, 'utf8').catch(() => '')) === settings) await rm(file);
  } finally {
    listening.abort();
    await practice.stop();
  }
}

function explain({ code, port, message }: NodeJS.ErrnoException & { port?: number }): never {
  if (code === 'EADDRINUSE') {
    const advice = 'Stop what uses it, or choose two other ports with --port.';
    throw new Fault('Unavailable', `Port ${port} is in use, perhaps by another kdflow simulate.\n${advice}`);
  }
  throw new Fault('Unavailable', `The practice tenant did not start: ${message}`);
}

function invitation({ galaxyUrl, cosmicUrl, services, connections }: Practice, flags: Flags): string {
  const { print, changesPerMinute: pace } = flags;
  const has = flags.write ? 'This folder now has' : 'Standard output has';
  const env = `${has} the .env for the config that kdflow survey or init writes.
To use Cosmic too, or to do without a .env, put this in kdflow.yaml:

${connections}`;
  const own =
    'It needs a MySQL of your own: set MYSQL_URL to an empty database.\nOr add --services, which starts MySQL and Temporal.';
  return `
${print === 'env' ? env : `${has} a whole kdflow.yaml.`}

Galaxy       ${galaxyUrl}
Cosmic       ${cosmicUrl}
${services ? `MySQL        ${services.mysqlUrl}\nTemporal UI  ${services.temporalUi}` : `\n${own}`}

Next, in another terminal: ${print === 'env' ? 'kdflow survey --write' : 'kdflow check'}, and then kdflow start
The practice tenant is ready, and ${pace > 0 ? `makes ${pace} changes a minute` : 'changes nothing'}. Ctrl-C stops it.`;
}
