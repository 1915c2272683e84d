// A released kdflow, built from the project's own history into the cache.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../../sandbox/services/install.js';

export const RELEASES = { '0.1.0': 'c354202', '0.2.0': '7af5228' };
export const LAST_RELEASE = '0.2.0';

/** Returns the path of its command. */
export function buildRelease(version: keyof typeof RELEASES): string {
  const folder = join(cacheFolder(), `kdflow-${version}`);
  const built = join(folder, 'built');
  if (!existsSync(built)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    const input = execFileSync('git', ['archive', RELEASES[version]], { maxBuffer: 1 << 28 });
    execFileSync('tar', ['-x', '-C', folder], { input });
    const inFolder = { cwd: folder, stdio: ['ignore', 2, 2] };
    execFileSync(
      'npm',
      ['ci', '--include=dev', '--ignore-scripts', '--prefix', folder, '--loglevel', 'error'],
      inFolder,
    );
    execFileSync(process.execPath, ['scripts/build.js'], inFolder);
    writeFileSync(built, '');
  }
  return join(folder, 'dist/client/main.js');
}
