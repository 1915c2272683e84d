import { execFile } from 'node:child_process';
import { accessSync, constants, existsSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join, resolve } from 'node:path';
import { promisify } from 'node:util';

/** Runs a program to its end. A failure carries what the program wrote to stderr. */
export async function run(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv = {},
  cwd?: string,
  user?: { uid: number; gid: number },
): Promise<string> {
  const options = { cwd, ...user, env: { ...process.env, ...env }, maxBuffer: 64 * 1024 * 1024 };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** The one folder that holds downloaded programs. */
export function cacheFolder(): string {
  const folder = process.env.KDFLOW_CACHE || join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'kdflow');
  mkdirSync(folder, { recursive: true });
  return resolve(folder);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** The first of these programs on PATH, or in `folders`. Debian leaves /usr/sbin off an ordinary user's PATH. */
export function findProgram(names: string[], folders: string[] = []): string | undefined {
  const suffix = process.platform === 'win32' ? '.exe' : '';
  return [...folders, ...(process.env.PATH ?? '').split(delimiter).filter(Boolean), '/usr/sbin']
    .flatMap((folder) => names.map((name) => join(folder, name + suffix)))
    .find(isExecutable);
}

/** The program that an environment variable names, if it is set. */
export function programFromSetting(setting: string): string | undefined {
  const path = process.env[setting];
  if (!path) return undefined;
  if (!isExecutable(path)) throw new Error(`${setting} is "${path}", which is not the path of a program.`);
  return path;
}

export function isRoot(): boolean {
  return process.getuid?.() === 0;
}

/** Installs a conda-forge package into the cache, once, and returns its program. Needs `micromamba` on PATH. */
export async function installCondaProgram(name: string, program: string, flags: string[] = []): Promise<string> {
  const prefix = join(cacheFolder(), name);
  const path = join(prefix, 'bin', program);
  if (!existsSync(path)) {
    console.error(`Installing ${name} from conda-forge into ${prefix}…`);
    await run('micromamba', ['create', '--yes', '--quiet', '--prefix', prefix, '-c', 'conda-forge', ...flags, name]);
  }
  return path;
}
