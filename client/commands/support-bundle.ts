import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gatherBundle } from '../../activities/admin/support/index.js';
import { readSetup } from '../../activities/admin/survey/setup.js';
import { examples, type DefineCommand } from '../invocation.js';
import { requireWritable, writeWhole } from '../out-file.js';
import { paragraph, table } from '../table.js';

export const supportBundleCommand: DefineCommand = (command, invocation) => {
  command
    .option('--out <file>', 'the file to write', 'kdflow-support.json')
    .option('--no-kingdee', "leave out the tests of Kingdee's server and of each query, and make no call")
    .addHelpText('after', examples('kdflow support-bundle', 'kdflow support-bundle --no-kingdee --out bundle.json'))
    .action(async ({ out, kingdee }: { out: string; kingdee: boolean }) => {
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
    });
};
