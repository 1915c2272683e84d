import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { refuseCleartextTrigger, refuseCleartextWebhook, TEMPORAL_CREDENTIAL } from '../cleartext.js';
import { ConfigError } from '../config-error.js';
import type { Config, Connection } from '../model.js';
import { isMapping, under, type Problem, type Report } from '../problems.js';
import { secretsOfConsole } from '../schema/console-schema.js';
import { sections } from '../schema/schema.js';
import { loadBusinessViews } from './business-views/index.js';
import { chooseHub, connectionType, loadConnection, secretsOf } from './connections.js';
import { isCopy, loadCopies } from './copies.js';
import { readYaml, type YamlFile } from './document.js';
import { readEnvironment, substitute, type Environment } from './environment.js';
import { withStandIns, type Needs } from './stand-ins.js';
import { loadStrategies } from './strategies.js';
import { validate, withoutNulls } from './validate.js';

/** Reads a config file and the .env beside it. Throws a ConfigError that lists every problem found. */
export function loadConfig(file: string, env: NodeJS.ProcessEnv = process.env, needs?: Needs): Config {
  if (!existsSync(file)) {
    throw new ConfigError(`${file}: There is no such file. Run kdflow init to write one, or name yours with --config.`);
  }
  return loadDocument(readYaml(file), file, env, needs);
}

/** The same for a file that has been read already, or is yet to be written. */
export function loadDocument(yaml: YamlFile, file: string, env: NodeJS.ProcessEnv, needs: Needs = 'all'): Config {
  const variables = readEnvironment(join(dirname(file), '.env'), env);
  const problems: Problem[] = [];
  const report: Report = (path, message) => problems.push({ path, message });

  const written = substitute(withStandIns(yaml.value ?? {}, variables, needs), variables, report);
  // A value whose variable is unset would fail a second time, for no new reason.
  const unset = new Set(problems.map(({ path }) => path.join('.')));
  const config = build(resolve(file), written, variables, (path, message) => {
    if (!path.some((_, index) => unset.has(path.slice(0, index + 1).join('.')))) report(path, message);
  });
  if (!config || problems.length > 0) throw new ConfigError(describe(problems, file, yaml));
  return Object.assign(config, { digest: hash('sha256', JSON.stringify(yaml.value)) });
}

function build(
  file: string,
  written: unknown,
  variables: Environment,
  report: Report,
): Omit<Config, 'digest'> | undefined {
  // A section whose lines are all commented out is null.
  const given = isMapping(written) ? withoutNulls(written, Object.keys(sections)) : written;
  const top = validate(z.strictObject(sections), given, report);
  if (!isMapping(given) || !isMapping(given.connections)) return undefined;

  const connections = new Map<string, Connection>();
  const declared = new Map<string, Connection | { type?: Connection['type'] }>();
  for (const [name, settings] of Object.entries(given.connections)) {
    const here = under(report, 'connections', name);
    const connection = loadConnection(name, settings, dirname(file), here);
    if (connection) connections.set(name, connection);
    declared.set(name, connection ?? { type: connectionType(settings, here) });
  }
  const hubName = top && chooseHub(declared, top.hub, report);

  const codeMaps = new Map(
    Object.keys(isMapping(given.codeMaps) ? given.codeMaps : {}).map((name) => {
      const codeMap = top?.codeMaps[name];
      return [name, codeMap && { name, ...codeMap }];
    }),
  );
  const entries = Object.entries(isMapping(given.strategies) ? given.strategies : {});
  const [writtenCopies, writtenStrategies] = [true, false].map((is) =>
    Object.fromEntries(entries.filter(([, keys]) => isCopy(keys) === is)),
  );
  const { strategies, joinedViews } = loadStrategies(
    writtenStrategies!,
    declared,
    codeMaps,
    under(report, 'strategies'),
  );

  const hub = connections.get(hubName ?? '');
  if (!top || hub?.type !== 'mysql') return undefined;
  const { temporal, language, retention, timing, metrics, webhook, trigger } = top;
  if (timing.firstRetry > timing.longestRetry) report(['timing'], 'Make longestRetry at least as long as firstRetry.');
  if (webhook && !webhook.allowCleartext) refuseCleartextWebhook(webhook, under(report, 'webhook'));
  if (trigger && !trigger.allowCleartext) refuseCleartextTrigger(trigger, under(report, 'trigger'));
  const env = Object.fromEntries([...variables].filter(([name]) => /^(TEMPORAL_|KDFLOW_TEMPORAL_PORT$)/.test(name)));
  const loaded = { strategies, joinedViews, language, connections: Object.fromEntries(connections) };
  const loadViews = (): Config['businessViews'] => loadBusinessViews(top.views, loaded, under(report, 'views'));
  // Reading the views' files takes a moment, and most commands have no use for them. Only `views` can have mistakes.
  let views = Object.keys(top.views).length > 0 ? loadViews() : undefined;
  const config: Omit<Config, 'digest'> = {
    file,
    temporal: { ...temporal, env },
    connections: loaded.connections,
    hub,
    strategies,
    joinedViews,
    get businessViews() {
      return (views ??= loadViews());
    },
    language,
    console: top.console,
    trigger,
    mcp: top.mcp,
    retention,
    timing,
    metrics,
    webhook,
    secrets: collectSecrets([...connections.values()], top, env),
  };
  const known = { connections: declared, others: Object.keys(writtenStrategies!) };
  const copies = entries.some(([, keys]) => isCopy(keys))
    ? loadCopies(writtenCopies!, config, known, under(report, 'strategies'))
    : [];
  for (const copy of copies) strategies[copy.name] = copy;
  return config;
}

/** Longest first, so that scrubbing one secret cannot leave the rest of another that contains it. */
function collectSecrets(
  connections: Connection[],
  { webhook, trigger, console: site }: Pick<Config, 'webhook' | 'trigger' | 'console'>,
  env: Record<string, string>,
): string[] {
  const secrets = [
    ...connections.flatMap(secretsOf),
    ...secretsOfConsole(site),
    // A robot's address is its password.
    webhook?.url,
    webhook?.secret,
    trigger?.secret,
    trigger?.previousSecret,
    ...Object.keys(env).map((name) =>
      TEMPORAL_CREDENTIAL.test(name) || /KEY_DATA$|AUTH/.test(name) ? env[name] : undefined,
    ),
  ].flatMap((secret) => (secret ? [secret, encodeURIComponent(secret.toWellFormed())] : []));
  return [...new Set(secrets)].sort((a, b) => b.length - a.length);
}

function describe(problems: Problem[], file: string, yaml: YamlFile): string {
  const lines = problems
    .map((problem) => ({ ...problem, line: yaml.lineOf(problem.path) }))
    .sort((a, b) => a.line - b.line)
    .map(({ line, path, message }) => `${file}:${line}: ${path.length > 0 ? `${path.join('.')}: ` : ''}${message}`)
    .map((line) => line.replace(/\p{Cc}/gu, ' '));
  return [...new Set(lines)].join('\n');
}
