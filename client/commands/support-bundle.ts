import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gatherBundle } from '../../activities/admin/support/index.js';
import { readSetup } from '../../activities/admin/survey/setup.js';
import type { Invocation } from '../invocation.js';
import { requireWritable, writeWhole } from '../out-file.js';
import { paragraph, table } from '../table.js';

export async function supportBundleCommand(
  invocation: Invocation,
  { out, kingdee }: { out: string; kingdee: boolean },
): Promise<void> {
  const { terminal, configFile, cwd, env } = invocation;
  const file = await requireWritable(cwd, out, ['json']);
  const setup = readSetup(configFile, env);
  const servers = () => ({ hub: invocation.hub(), temporal: invocation.temporal() });
  terminal.say(`Reading kdflow's records${kingdee ? ', and testing Kingdee' : ''}…`);
  const { contents, aliases } = await gatherBundle(setup, { servers, callsKingdee: kingdee });
  await writeWhole(file, (stream) => pipeline(Readable.from([`${JSON.stringify(contents, null, 1)}\n`]), stream));
  const advice =
    'It has counts and times, but no value from Kingdee, no message, no secret and no address. You can read it before you send it.';
  terminal.print(`Wrote ${file}\n${paragraph(advice)}`);
  if (aliases.length > 0) terminal.print(`\n${table(['In the file', 'Your name'], aliases)}`);
}
