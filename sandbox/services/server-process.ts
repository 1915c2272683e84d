import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer, type AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const LOOPBACK = '127.0.0.1';
const STARTUP_LIMIT_MS = 120_000;

/**
 * Stands between us and a server. Its channel to us closes however we end, even by SIGKILL, and it then ends the
 * server and deletes the scratch folder. It is source text so that it runs alike from TypeScript and from the build.
 */
const KEEPER = `
  const { scratch, program, args, user, kill } = JSON.parse(process.argv[1]);
  const server = require('node:child_process').spawn(program, args, { ...user, stdio: ['ignore', 'inherit', 'inherit'] });
  let abandoned = false;
  const abandon = () => { abandoned = true; server.kill(kill); };
  process.on('disconnect', abandon).on('SIGTERM', abandon).on('message', (signal) => server.kill(signal));
  if (!process.connected) abandon();
  server.on('error', (error) => console.error(error.message)).on('close', () => {
    if (abandoned) require('node:fs').rmSync(scratch, { recursive: true, force: true });
    process.exit();
  });
`;

export interface ServerCommand {
  program: string;
  args: string[];
  env?: NodeJS.ProcessEnv;
  /** Who runs the server and in which folder, if not we. */
  user?: { uid: number; gid: number; cwd: string };
  /** The signal that shuts it down without waiting for its clients, and the one that ends it at once. */
  signals?: { shutDown: NodeJS.Signals; kill: NodeJS.Signals };
  /** Rejects until the server is ready. */
  probe: () => Promise<void>;
  /** Called if it ends unasked, once it has been ready. */
  onDeath?: (output: string) => void;
}

export interface LocalServer {
  /** Ends the server and deletes its scratch folder. */
  stop: () => Promise<void>;
  /** The same, but the server first closes its files. */
  shutDown: () => Promise<void>;
  /** Shuts the server down, runs `whileDown`, and starts it again on the same port and data. */
  restart: (whileDown?: () => Promise<void>) => Promise<void>;
}

/** Checks that the wanted port is free, or finds one that is. */
export async function freePort(wanted = 0): Promise<number> {
  const server = createServer().listen(wanted, LOOPBACK);
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

type EndServer = (how: 'shutDown' | 'kill') => Promise<void>;

async function launch(command: ServerCommand, scratch: string): Promise<EndServer> {
  const { program, args, env, user, probe, signals = { shutDown: 'SIGTERM', kill: 'SIGKILL' } } = command;
  const orders = JSON.stringify({ scratch, program, args, user, kill: signals.kill });
  // Detached, so that Ctrl-C reaches only us, and a worker can shut down before its servers do.
  const keeper = spawn(process.execPath, ['--eval', KEEPER, '--', orders], {
    detached: true,
    env: { ...process.env, NODE_OPTIONS: '', ...env },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  let output = '';
  for (const stream of [keeper.stdout, keeper.stderr]) {
    stream?.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-4000)));
  }
  let running = true;
  const closed = once(keeper, 'close').then(() => (running = false));
  let isEnding = false;
  const end: EndServer = async (how) => {
    isEnding = true;
    // Sending fails only when the keeper has already ended.
    keeper.send(signals[how], () => undefined);
    await closed;
  };

  const deadline = Date.now() + STARTUP_LIMIT_MS;
  for (;;) {
    try {
      await probe();
      void closed.then(() => isEnding || command.onDeath?.(output));
      return end;
    } catch (cause) {
      if (!running || Date.now() > deadline) {
        await end('kill');
        throw new Error(`${program} did not start. Its last output:\n${output}`, { cause });
      }
      await sleep(100);
    }
  }
}

/** Runs a server that cannot outlive this process. `prepare` gets a private scratch folder, deleted with the server. */
export async function startServer(
  name: string,
  prepare: (scratch: string) => ServerCommand | Promise<ServerCommand>,
): Promise<LocalServer> {
  const scratch = await mkdtemp(join(tmpdir(), `kdflow-${name}-`));
  const deleteScratch = () => rm(scratch, { recursive: true, force: true });
  try {
    const command = await prepare(scratch);
    let end = await launch(command, scratch);
    return {
      stop: () => end('kill').then(deleteScratch),
      shutDown: () => end('shutDown').then(deleteScratch),
      async restart(whileDown) {
        await end('shutDown');
        try {
          await whileDown?.();
        } finally {
          end = await launch(command, scratch);
        }
      },
    };
  } catch (error) {
    await deleteScratch();
    throw error;
  }
}

/** The running server that a setting names, if it is set. Its `url` names no database, and `stop` leaves it running. */
export async function namedServer(
  setting: string,
  example: string,
  logIn: (url: string) => Promise<void>,
): Promise<{ url: string; stop: () => Promise<void> } | undefined> {
  const value = process.env[setting];
  if (!value) return undefined;
  if (!URL.canParse(value)) throw new Error(`${setting} must be like ${example}.`);
  const { protocol, username, password, host } = new URL(value);
  const url = `${protocol}//${username}:${password}@${host}`;
  await logIn(url).catch((cause: unknown) => {
    throw new Error(`Cannot log in to ${host}, which ${setting} names.`, { cause });
  });
  return { url, stop: () => Promise.resolve() };
}
