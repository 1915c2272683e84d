import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { findForms } from '../../activities/admin/check/find-form.js';
import { withLocalSystems } from '../../activities/admin/local-systems.js';
import { Fault } from '../../activities/runtime/fault.js';
import { builtIns, builtInText, readBuiltInName } from '../../strategies/built-ins.js';
import { valueAt } from '../../strategies/problems.js';
import { EXIT, type Invocation } from '../invocation.js';
import { table } from '../table.js';

interface Options {
  from?: string;
  all?: boolean;
  json?: boolean;
}

export function formsCommand(invocation: Invocation, words: string[], { from, all, json }: Options): Promise<void> {
  const { terminal } = invocation;
  const config = invocation.config();
  const connection = chooseConnection(config, from);
  return withLocalSystems(config, async (systems) => {
    const { forms, unlisted } = await findForms(systems.galaxy(connection), words.join(' '));
    const shown = forms.filter(({ kind, builtIn }) => all || builtIn || kind !== 'other');
    if (unlisted) terminal.say(unlisted);
    if (shown.length === 0) invocation.exitCode = EXIT.failed;
    if (json) return terminal.json(shown);

    const rows = shown.map(({ form, name, kind, module, builtIn = '' }) => {
      return [form, name, builtIn, kind === 'unknown' ? '' : kind, module];
    });
    const hidden = forms.length - shown.length;
    const lines = [
      rows.length > 0 ? `${table(['Form', 'Name', 'Built-in', 'Kind', 'Module'], rows)}\n` : 'No form matches.',
      hidden > 0 && `--all shows ${hidden} more: dialogs, lists and extensions.`,
      shown.some(({ builtIn }) => builtIn) &&
        'For a built-in, add under strategies: NAME: { use: NAME, from: CONNECTION }',
      rows.length > 0 && 'For the fields of any form: kdflow fields FORM',
    ];
    terminal.print(lines.filter(Boolean).join('\n'));
  });
}

export function builtInsCommand(invocation: Invocation, typed?: string): void {
  const { terminal } = invocation;
  if (typed !== undefined) return terminal.print(builtInText(builtInNamed(typed)).trimEnd());
  const rows = builtIns().map(({ area, name, title, form = '' }) => [area, name, title, form]);
  const root = dirname(createRequire(import.meta.url).resolve('kdflow/package.json'));
  terminal.print(`${table(['Area', 'Built-in', 'Title', 'Form'], rows)}

To see one: kdflow built-ins NAME
The manual has every table and column:
${join(root, 'docs', 'reference', 'built-ins.md')}`);
}

function builtInNamed(typed: string): string {
  try {
    return readBuiltInName(typed);
  } catch (error) {
    throw new Fault('BadRequest', (error as Error).message);
  }
}

export function chooseConnection({ connections }: { connections: Record<string, unknown> }, typed?: string): string {
  const names = Object.keys(connections).filter((name) => valueAt(connections, name, 'type') === 'galaxy');
  const [chosen, another] = names.filter((name) => typed === undefined || name === typed);
  if (chosen && !another) return chosen;
  throw new Fault(
    'BadRequest',
    names.length > 0
      ? `Name a Galaxy connection with --from: ${names.join(', ')}.`
      : "Only Galaxy describes its forms, and the config has no connection of that type. For a Cosmic API, kdflow check lists the rows' keys when a column matches none.",
  );
}
