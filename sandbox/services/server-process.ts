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
  const [scratch, program, ...args] = process.argv.slice(1);
  const server = require('node:child_process').spawn(program, args, { stdio: ['ignore', 'inherit', 'inherit'] });
  let abandoned = false;
  const abandon = () => { abandoned = true; server.kill('SIGKILL'); };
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
  /** Rejects until the server is ready. */
  probe: () => Promise<void>;
}

export interface LocalServer {
  /** Ends the server and deletes its scratch folder. */
  stop: () => Promise<void>;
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

type EndServer = (signal: NodeJS.Signals) => Promise<void>;

async function launch({ program, args, env, probe }: ServerCommand, scratch: string): Promise<EndServer> {
  // Detached, so that Ctrl-C reaches only us, and a worker can shut down before its servers do.
  const keeper = spawn(process.execPath, ['--eval', KEEPER, '--', scratch, program, ...args], {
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
  const end: EndServer = async (signal) => {
    // Sending fails only when the keeper has already ended.
    keeper.send(signal, () => undefined);
    await closed;
  };

  const deadline = Date.now() + STARTUP_LIMIT_MS;
  for (;;) {
    try {
      await probe();
      return end;
    } catch (cause) {
      if (!running || Date.now() > deadline) {
        await end('SIGKILL');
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
      async stop() {
        await end('SIGKILL');
        await deleteScratch();
      },
      async restart(whileDown) {
        await end('SIGTERM');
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
