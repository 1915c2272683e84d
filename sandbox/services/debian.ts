// Debian packages, unpacked into the cache. Installing them would need root, and could start services on the machine.
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheFolder, findProgram, run } from './install.js';

export interface DebianPrograms<Name extends string> {
  /** The first one names the folder in the cache. */
  packages: [string, ...string[]];
  /** Large packages that they depend on, but that the programs run without. */
  unused?: RegExp;
  /** The shell command behind each program. `$root` is where the packages are. */
  commands: Record<Name, string>;
}

/**
 * apt gets lists of its own, so it takes no lock and changes nothing on the machine. It is told that nothing is
 * installed, so the programs get all their libraries, whatever the machine has.
 */
function aptSettings(scratch: string): string {
  return `
    Dir::State::Lists "${scratch}/lists";
    Dir::State::status "${scratch}/status";
    Dir::State::extended_states "${scratch}/extended_states";
    Dir::Cache "${scratch}";
    Dir::Log "${scratch}";
    Acquire::Languages "none";
    APT::Install-Recommends "false";
    APT::Update::Error-Mode "any";
    #clear APT::Update::Pre-Invoke;
    #clear APT::Update::Post-Invoke;
    #clear APT::Update::Post-Invoke-Success;
  `;
}

async function unpack(packages: string[], unused: RegExp | undefined, scratch: string, root: string): Promise<void> {
  const settings = join(scratch, 'apt.conf');
  await mkdir(join(scratch, 'lists', 'partial'), { recursive: true });
  await writeFile(join(scratch, 'status'), '');
  await writeFile(settings, aptSettings(scratch));
  const apt = (...args: string[]) => run('apt-get', ['--config-file', settings, ...args], { LC_ALL: 'C' }, scratch);

  await apt('update');
  const needed = (await apt('--simulate', 'install', ...packages)).match(/(?<=^Inst )\S+/gm) ?? [];
  // The C library must be the one that belongs to the machine's loader.
  await apt('download', ...needed.filter((name) => name !== 'libc6' && !unused?.test(name)));
  for (const file of await readdir(scratch)) {
    if (file.endsWith('.deb')) await run('dpkg', ['--extract', join(scratch, file), root]);
  }
}

/** The start of each program's script. Some libraries are in folders of their own, which their users name in full. */
async function preamble(root: string): Promise<string> {
  const libraries = await run('find', ['.', '-name', 'lib*.so*'], {}, root);
  const folders = new Set(libraries.split('\n').flatMap((file) => (file ? `$root${dirname(file).slice(1)}` : [])));
  return `#!/bin/sh\nroot=$(cd "$(dirname "$0")/.." && pwd)\nexport LD_LIBRARY_PATH="${[...folders].sort().join(':')}"\n`;
}

/** Unpacks the packages once, and returns the path of each program. Any number of processes may call it at once. */
export async function debianPrograms<Name extends string>({
  packages,
  unused,
  commands,
}: DebianPrograms<Name>): Promise<Record<Name, string>> {
  const home = join(cacheFolder(), `debian-${packages[0]}`);
  const names = Object.keys(commands) as Name[];
  const paths = Object.fromEntries(names.map((name) => [name, join(home, 'run', name)])) as Record<Name, string>;
  if (existsSync(home)) return paths;

  const advice = `Install ${packages.join(' and ')}, then try again. On Debian:\n\n  sudo apt-get install ${packages.join(' ')}\n`;
  if (!findProgram(['apt-get'])) throw new Error(advice);
  console.error(`Unpacking ${packages.join(' and ')} into ${home}…`);
  const scratch = await mkdtemp(`${home}.partial-`);
  try {
    const root = join(scratch, 'root');
    await mkdir(join(root, 'run'), { recursive: true });
    await unpack(packages, unused, scratch, root);
    const start = await preamble(root);
    for (const name of names) await writeFile(join(root, 'run', name), `${start}${commands[name]}\n`, { mode: 0o755 });
    await rename(root, home);
  } catch (cause) {
    // If it is there now, another process was quicker.
    if (!existsSync(home)) throw new Error(`The packages could not be unpacked. ${advice}`, { cause });
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return paths;
}
