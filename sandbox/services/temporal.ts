import { Connection } from '@temporalio/client';
import { mkdir, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { debianPrograms } from './debian.js';
import { cacheFolder, findProgram, installCondaProgram, programFromSetting } from './install.js';
import { freePort, LOOPBACK, startServer, type LocalServer, type ServerCommand } from './server-process.js';

export interface TemporalOptions {
  /** Its port, or true for any that is free. */
  ui?: boolean | number;
  metrics?: boolean;
  port?: number;
  /** Keeps the state in this folder, which `restart` needs. Without it the state is in memory, which is faster. */
  dataDir?: string;
  /** Made besides `default`. */
  namespace?: string;
  onDeath?: ServerCommand['onDeath'];
}

export interface LocalTemporal extends LocalServer {
  address: string;
  uiUrl?: string;
  metricsUrl?: string;
}

/** conda-forge has no build for Linux on Arm, so the x86_64 one runs under emulation. */
async function emulatedCli(): Promise<string> {
  await installCondaProgram('temporalio-cli', 'temporal', ['--platform', 'linux-64', '--no-deps']);
  const emulator = '"$root/usr/bin/qemu-x86_64-static" -L "$root/usr/x86_64-linux-gnu"';
  const { temporal } = await debianPrograms({
    packages: ['qemu-user-static', 'libc6-amd64-cross'],
    commands: { temporal: `exec ${emulator} "$root/../temporalio-cli/bin/temporal" "$@"` },
  });
  return temporal;
}

/** The SDK downloads the CLI only in order to run it, so it is run once. */
async function downloadedCli(): Promise<string> {
  const downloadDir = join(cacheFolder(), 'temporal-download');
  await mkdir(downloadDir, { recursive: true });
  const find = async () => (await readdir(downloadDir)).find((file) => !file.endsWith('.downloading'));
  if (!(await find())) {
    console.error(`Downloading the Temporal CLI into ${downloadDir}…`);
    const { TestWorkflowEnvironment } = await import('@temporalio/testing');
    const executable = { type: 'cached-download', downloadDir } as const;
    const environment = await TestWorkflowEnvironment.createLocal({ server: { executable, startupTimeout: '1m' } });
    await environment.teardown();
  }
  const file = await find();
  if (!file) throw new Error('The Temporal CLI could not be downloaded. Install it, or set KDFLOW_TEMPORAL_CLI.');
  return join(downloadDir, file);
}

/** The path of the `temporal` command, which is installed first if need be. */
export async function temporalCli(): Promise<string> {
  const present = programFromSetting('KDFLOW_TEMPORAL_CLI') ?? findProgram(['temporal']);
  if (present) return present;
  if (!findProgram(['micromamba'])) return downloadedCli();
  if (process.platform === 'linux' && process.arch === 'arm64') return emulatedCli();
  return installCondaProgram('temporalio-cli', 'temporal');
}

async function probe(address: string, namespace: string, uiUrl: string | undefined): Promise<void> {
  const connection = Connection.lazy({ address, interceptors: [] });
  try {
    // Unlike a health check, this succeeds only once the namespace can be used.
    await connection.withDeadline(Date.now() + 10_000, () =>
      connection.workflowService.countWorkflowExecutions({ namespace }),
    );
  } finally {
    await connection.close();
  }
  if (uiUrl) await (await fetch(uiUrl)).arrayBuffer();
}

/** Starts Temporal's dev server on loopback, with the namespace `default`. */
export async function startTemporal(options: TemporalOptions = {}): Promise<LocalTemporal> {
  const { ui, metrics, port, dataDir, namespace = 'default', onDeath } = options;
  // gRPC would send even loopback traffic to an `http_proxy`. This also covers the SDK's download, and the tests' clients.
  process.env.no_grpc_proxy = LOOPBACK;
  const program = await temporalCli();
  const grpcPort = await freePort(port);
  const uiPort = ui ? await freePort(ui === true ? 0 : ui) : undefined;
  const metricsPort = metrics ? await freePort() : undefined;
  const address = `${LOOPBACK}:${grpcPort}`;
  const uiUrl = uiPort ? `http://${LOOPBACK}:${uiPort}` : undefined;
  if (dataDir) await mkdir(dataDir, { recursive: true });

  const args = [
    ...['server', 'start-dev', '--ip', LOOPBACK, '--port', String(grpcPort), '--log-level', 'error'],
    ...(uiPort ? ['--ui-port', String(uiPort)] : ['--headless']),
    ...(metricsPort ? ['--metrics-port', String(metricsPort)] : []),
    ...(namespace === 'default' ? [] : [`--namespace=${namespace}`]),
    ...(dataDir ? ['--db-filename', join(dataDir, 'temporal.db')] : []),
  ];
  // Go's collector takes much of the server's time under emulation.
  const command = { program, args, env: { GOGC: '400' }, probe: () => probe(address, namespace, uiUrl), onDeath };
  const server = await startServer('temporal', () => command);
  const refuseRestart = () => Promise.reject(new Error('Temporal keeps its state over a restart only with a dataDir.'));
  const metricsUrl = metricsPort ? `http://${LOOPBACK}:${metricsPort}/metrics` : undefined;
  return { ...server, address, uiUrl, metricsUrl, restart: dataDir ? server.restart : refuseRestart };
}
