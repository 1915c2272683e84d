import type { Section as ConfigSection } from '../../activities/admin/check/index.js';
import { checkOffline } from '../../activities/admin/check/offline.js';
import { checkWebhook } from '../../activities/admin/notices/webhook.js';
import { plural } from '../../activities/contract/words.js';
import { groupBy } from '../../activities/runtime/collections.js';
import { ok, type Finding } from '../../activities/runtime/findings.js';
import { chooseStrategies } from '../choose.js';
import { describeFindings } from '../findings.js';
import { EXIT, type Invocation } from '../invocation.js';
import { progressDisplay } from '../progress.js';
import { MOST_IN_FULL } from '../usage.js';

type Section = Omit<ConfigSection, 'kind'> & { kind: ConfigSection['kind'] | 'webhook' };

const HEADINGS: Record<Section['kind'], string> = {
  connection: 'Connection',
  strategy: 'Strategy',
  calls: 'Calls to',
  views: 'Business views in',
  tables: 'Tables in',
  webhook: 'Notices to',
};

interface Options {
  all?: boolean;
  verbose?: boolean;
  sendTest?: boolean;
  offline?: boolean;
  json?: boolean;
}

/** What is not in order, said once for the strategies that share it. */
function sumUp(sections: Section[], offline?: boolean): string[] {
  const remarks = ({ findings }: Section): Finding[] => findings.filter(({ level }) => level !== 'ok');
  const fine = ok(`Nothing to remark on.${offline ? '' : ' For rows, costs and schedules: kdflow check --verbose'}`);
  return [...groupBy(sections, (section) => JSON.stringify(remarks(section))).values()].map((same) => {
    const [names, findings] = [same.map(({ name }) => name).join(', '), remarks(same[0]!)];
    return describeFindings(
      `${same.length > 1 ? 'Strategies' : 'Strategy'} ${names}`,
      findings.length > 0 ? findings : [fine],
    );
  });
}

export async function checkCommand(invocation: Invocation, typed: string[], options: Options): Promise<void> {
  const { all, verbose, json, offline, sendTest = false } = options;
  const { terminal } = invocation;
  const config = invocation.config(offline ? 'nothing' : 'all');
  const choice = chooseStrategies(config, typed, { all: all ?? typed.length === 0 });
  const { strategies, only } = choice;
  const isBrief = strategies.length > MOST_IN_FULL && !verbose;
  const display = progressDisplay(terminal);
  const sections: Section[] = [];
  const chosen = choice.all ? undefined : strategies;

  function show(section: Section): void {
    const { kind, name, findings } = section;
    sections.push(section);
    if (json) return;
    const checked = sections.filter((one) => one.kind === 'strategy');
    if (!isBrief || kind !== 'strategy') terminal.print(describeFindings(`${HEADINGS[kind]} ${name}`, findings));
    else if (checked.length < strategies.length)
      display.show(
        'check',
        `Checked ${checked.length} of ${strategies.length} strategies`,
        checked.length / strategies.length,
      );
    else {
      display.stop();
      terminal.print(sumUp(checked, offline).join('\n'));
    }
  }

  /** The servers' clients are slow to import. */
  async function checkOnline(): Promise<void> {
    const { checkConfig } = await import('../../activities/admin/check/index.js');
    const { withLocalSystems } = await import('../../activities/admin/local-systems.js');
    await withLocalSystems(config, async (systems) => {
      for await (const section of checkConfig(systems, chosen)) show(section);
      if (sendTest || (config.webhook && choice.all))
        show({ kind: 'webhook', name: 'the webhook', findings: [await checkWebhook(systems.hub, config, sendTest)] });
    });
  }

  try {
    if (offline) for (const section of checkOffline(config, chosen)) show(section);
    else await checkOnline();
  } finally {
    display.stop();
  }

  const count = (wanted: Finding['level']): number =>
    sections.flatMap(({ findings }) => findings).filter(({ level }) => level === wanted).length;
  const [problems, notices] = [count('problem'), count('notice')];
  if (problems > 0) invocation.exitCode = EXIT.failed;
  if (json) return terminal.json({ problems, notices, sections });

  const first = only ?? strategies.find(({ kind }) => kind === 'mirror' || kind === 'writeback');
  const next = offline
    ? 'No server was asked, so no login, field, filter or SQL has been tried.'
    : first
      ? `Next: kdflow preview ${first.name}, then kdflow apply or kdflow start`
      : 'Next, add a strategy. For any form, kdflow fields FORM --strategy prints one.';
  const summary = `${problems > 0 ? plural(problems, 'problem') : 'No problems'}, ${plural(notices, 'notice')}.`;
  terminal.print(problems > 0 ? summary : `${summary} ${next}`);
}
