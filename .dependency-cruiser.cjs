// Imports run one way, with no cycles. `npm run lint` holds them to it.

/** Each may import only itself and those before it. The journal and the months have a part in several. */
const LAYERS = [
  'strategies',
  'activities/contract',
  'activities/runtime',
  'activities/(databases|spreadsheet)',
  'activities/display',
  'activities/(hub|months/store|journal/store)',
  'activities/sources',
  'activities/(targets|journal/record|journal/follow)',
  'activities/(pipeline|journal/undo|months/jobs|views)',
  'activities/owner',
  'activities/(admin|query|journal/trace|months/admin|months/workbook|months/tie-outs)',
  'workflows',
  'worker',
  'client',
];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    rule('no-cycles', {}, { circular: true }),
    ...LAYERS.slice(0, -1).map((layer, index) =>
      rule('one-way', { path: `^${layer}[/.]` }, { path: `^(${LAYERS.slice(index + 1).join('|')})[/.]` }),
    ),
    rule(
      'pipeline-knows-no-system',
      { path: '^activities/pipeline/' },
      { path: '^activities/(sources|targets)/[^/]+/' },
    ),
    rule(
      'writeback-opens-no-source',
      { path: '^activities/targets/writeback/' },
      { path: '^activities/sources/([^/]+/|index)' },
    ),
    rule('activities-stand-alone', { path: '^activities/' }, { path: '^(workflows|worker|client)/' }),
    rule(
      'workflows-do-no-io',
      { path: '^(workflows|activities/contract)/' },
      { path: '^(activities|strategies)/', pathNot: '^activities/contract/', dependencyTypesNot: ['type-only'] },
    ),
    rule(
      'sandbox-shares-no-code',
      { path: '^sandbox/' },
      { path: '^(strategies|activities|workflows|worker|client)/' },
    ),
    rule(
      'only-practice-simulates',
      { pathNot: '^(sandbox/|client/flags/practice|client/commands/(demo|simulate|start))' },
      { path: '^sandbox/' },
    ),
    rule(
      'start-runs-no-simulator',
      { path: '^client/commands/start' },
      { path: '^sandbox/', pathNot: '^sandbox/services/' },
    ),
  ],
  options: { tsPreCompilationDeps: true, tsConfig: { fileName: 'tsconfig.json' }, exclude: 'node_modules' },
};
