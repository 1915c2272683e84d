import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { withOldTable } from '../../activities/admin/compare/old-table.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { askTenant } from '../../activities/admin/qeasy/forms.js';
import { importSchemes } from '../../activities/admin/qeasy/index.js';
import { isUsable, printDrafts } from '../../activities/admin/qeasy/print.js';
import { readSchemes } from '../../activities/admin/qeasy/schemes.js';
import { oneLine, plural } from '../../activities/contract/words.js';
import { Fault } from '../../activities/runtime/fault.js';
import type { GalaxyClient } from '../../activities/sources/galaxy/client.js';
import { builtIns } from '../../strategies/built-ins.js';
import type { Config } from '../../strategies/model.js';
import { sameName } from '../../strategies/problems.js';
import { formId } from '../../strategies/schema/shared-keys.js';
import { systemsOf } from '../hub-lookups.js';
import { EXIT, type Invocation } from '../invocation.js';
import { chooseConnection } from './forms.js';

interface Options {
  table?: string;
  in?: string;
  form?: string;
  from?: string;
  to?: string;
  offline?: boolean;
}

export async function importCommand(invocation: Invocation, files: string[], options: Options): Promise<void> {
  const { terminal, cwd, configFile } = invocation;
  const { table, offline } = options;
  if (table === undefined ? files.length === 0 : files.length > 0 || options.form === undefined || offline) {
    throw new Fault('BadRequest', 'Give either the files of schemes, or --table and --form without --offline.');
  }
  const form = options.form === undefined ? undefined : readForm(options.form);
  const config = table !== undefined || (!offline && existsSync(configFile)) ? invocation.config() : undefined;
  const { schemes, without, secrets } = readSchemes([...new Set(files.map((file) => resolve(cwd, file)))]);
  terminal.secrets = [...terminal.secrets, ...secrets].sort((a, b) => b.length - a.length);
  for (const file of without) terminal.say(`${oneLine(file)} holds no scheme: nothing in it has an api and a request.`);
  if (files.length > 0 && schemes.length === 0) return void (invocation.exitCode = EXIT.usage);
  const old =
    table === undefined
      ? undefined
      : await withOldTable(systemsOf(invocation), { ...options, table }, (found) => Promise.resolve(found));
  const from = config ? chooseConnection(config, options.from) : (options.from ?? 'erp');

  async function run(client?: GalaxyClient): Promise<void> {
    const tenant = askTenant(client);
    const to = config ? chooseSqlServer(config, options.to) : options.to;
    const columns = [...(old?.shape.columns.values() ?? [])].map(({ name }) => name);
    const importing = { tenant, config, from, to, form, secrets: terminal.secrets };
    const drafts = await importSchemes(schemes, importing, old && { name: old.name, columns });
    terminal.print(printDrafts(drafts));

    if (!client || tenant.fault) {
      const why = tenant.fault ? `Kingdee did not answer. ${tenant.fault.message}\n` : 'Kingdee was not asked. ';
      terminal.say(`${why}So keys and types come only from the schemes and the built-ins.`);
    }
    const usable = drafts.filter(isUsable);
    const lost = drafts.reduce((sum, { notCarried }) => sum + notCarried.length, 0);
    terminal.say(
      `Imported ${usable.length} of ${drafts.length}, with ${plural(lost, 'thing')} not carried over. Read the comments, paste the strategies into the config, and run: kdflow check`,
    );
    if (usable.length < drafts.length + without.length) invocation.exitCode = EXIT.failed;
  }
  await (config ? withLocalSystems(config, (systems) => run(systems.galaxy(from))) : run());
}

/** Its id, or the name or title of its built-in. */
function readForm(typed: string): string {
  const builtIn = builtIns().find(({ name, title }) => [name, title].some((one) => sameName(one, typed.trim())));
  const id = builtIn?.form ?? formId.safeParse(typed).data;
  if (id) return id;
  throw new Fault('BadRequest', "--form takes a form's id, such as SAL_OUTSTOCK. To find it: kdflow forms WORDS");
}

/** Undefined if the config has none, or several and none is named. */
function chooseSqlServer({ connections }: Config, typed?: string): string | undefined {
  const names = Object.keys(connections).filter((name) => connections[name]!.type === 'sqlserver');
  if (typed === undefined) return names.length === 1 ? names[0] : undefined;
  if (names.includes(typed)) return typed;
  throw new Fault('BadRequest', `The config has no SQL Server connection ${oneLine(typed)}.`);
}
