import { describeLacks } from '../../activities/contract/catalogue/views.js';
import { Fault } from '../../activities/runtime/fault.js';
import { adviceFor } from '../../activities/views/advice.js';
import { describeViews, monthsTaken, type DescribedView } from '../../activities/views/dictionary.js';
import { refillView } from '../../activities/views/follow.js';
import type { Config } from '../../strategies/model.js';
import { sameName, suggest } from '../../strategies/problems.js';
import { withNote, type ViewColumn } from '../../strategies/view-model.js';
import { EXIT, type Invocation } from '../invocation.js';
import { hanging, paragraph, table } from '../table.js';

interface Options {
  refill?: boolean;
  json?: boolean;
}

export function viewsCommand(invocation: Invocation, typed: string | undefined, options: Options): Promise<void> {
  return typed === undefined ? listViews(invocation, options) : showView(invocation, typed.trim(), options);
}

const stateOf = ({ state, isBehind }: DescribedView): string => (isBehind ? `${state}, catching up` : state);

async function listViews(invocation: Invocation, { refill, json }: Options): Promise<void> {
  if (refill) throw new Fault('BadRequest', 'Name the view to fill again: kdflow views NAME --refill');
  const { terminal } = invocation;
  const config = invocation.config();
  const views = await describeViews(invocation.hub(), config);
  if (json) return terminal.json(views);
  const rows = views.map((view) => {
    const empty = view.emptyColumns.length > 0 ? `Empty columns: ${view.emptyColumns.join(', ')}.` : '';
    return [
      view.name,
      view.label[config.language],
      stateOf(view),
      `${describeLacks(view.lacks)[config.language]} ${empty}`.trim(),
    ];
  });
  terminal.print(table(['View', 'Label', 'State', 'Lacks'], rows));
  terminal.print("\nFor a view's meaning and columns, and what to do: kdflow views NAME");
}

function chooseView({ businessViews }: Config, typed: string): Config['businessViews'][number] {
  const found = businessViews.find(({ name, label }) =>
    [name, ...Object.values(label)].some((one) => sameName(one, typed)),
  );
  if (found) return found;
  const names = businessViews.map(({ name }) => name);
  throw new Fault('BadRequest', `There is no business view ${typed}. ${suggest(typed, names)}`);
}

async function showView(invocation: Invocation, typed: string, { refill, json }: Options): Promise<void> {
  const { terminal } = invocation;
  const [config, hub] = [invocation.config(), invocation.hub()];
  const { language } = config;
  const { name, kept } = chooseView(config, typed);
  if (refill) await refillView(hub, config, name);
  const view = (await describeViews(hub, config)).find((one) => one.name === name)!;
  const answers = view.state === 'whole' || view.state === 'partial';
  const months = answers && kept?.isHistory ? await monthsTaken(hub, name) : undefined;
  if (!answers) invocation.exitCode = EXIT.failed;
  if (json) return terminal.json({ ...view, months });

  const notesOn = ({ note, per, codes = {} }: ViewColumn): string =>
    [
      note && `${note[language]}.`,
      per && `In ${per}.`,
      ...Object.entries(codes).map(([code, means]) => `${code}: ${withNote(means, means.note)[language]}.`),
    ]
      .filter(Boolean)
      .join(' ');
  const facts = {
    State: stateOf(view),
    Lacks: describeLacks(view.lacks)[language],
    Reads: view.strategies.join(', '),
    Key: view.key.join(', '),
  };
  const blocks = [
    [`${name}: ${view.label[language]}`, view.meaning?.[language] ?? []].flat().map(paragraph),
    Object.entries(facts).flatMap(([title, words]) => (words ? hanging(`${title}:`.padEnd(7), words) : [])),
    adviceFor(config, view).map(paragraph),
    [
      table(
        ['Column', 'Label', 'Notes'],
        view.columns.map((column) => [column.name, column.label[language], notesOn(column)]),
      ),
    ],
    months
      ? [
          months.length > 0
            ? table(
                ['Month', 'Data centre', 'Method', 'Taken at'],
                months.map((one) => [one.month, one.connection, one.method, one.takenAt]),
              )
            : 'No month has been taken yet.',
        ]
      : [],
  ];
  terminal.print(blocks.flatMap((lines) => lines.join('\n') || []).join('\n\n'));
}
