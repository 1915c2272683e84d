// One request, as the pages see it: who is looking, in which language, and how the installation is doing.
import type { Request, Response } from 'express';
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { Overview, StrategyOverview } from '../../activities/admin/overview.js';
import type { Text } from '../../activities/contract/catalogue/text.js';
import { showTime, zoneOf } from '../../activities/contract/times.js';
import type { Action } from '../../activities/hub/actions.js';
import { findStrategy } from '../../activities/owner/requests.js';
import type { Config, Language, Strategy } from '../../strategies/model.js';
import type { Person } from './access.js';
import type { Backend } from './backend.js';
import { field, numberField } from './fields.js';
import { Refused } from './refused.js';

export interface Visit {
  config: Config;
  backend: Backend;
  /** Which page of a list is asked for, and how many rows come before it. */
  page: number;
  skip: number;
  language: Language;
  /** The words in the visitor's language. */
  t: (text: Text | string) => string;
  zone: string;
  /** To the minute. */
  time: (at: number | string) => string;
  /** This page's path, with these changes to its query. */
  here: (changes?: Record<string, string | number | undefined>) => string;
  /** These three are absent until the visitor has logged in. */
  person?: Person;
  overview?: Overview;
  /** What the visitor has just done. */
  done?: Action;
}

export const PAGE_SIZE = 50;

const LANGUAGES: Language[] = ['en', 'zh'];
const LANGUAGE_COOKIE = 'kdflow.language';
const YEAR = 365 * 24 * 3_600_000;

export const VisitContext = createContext<Visit | undefined>(undefined);
export const useVisit = (): Visit => useContext(VisitContext)!;

/** The switch comes first, then the browser, then the config. */
function languageOf(config: Config, request: Request, response: Response): Language {
  const chosen = LANGUAGES.find((language) => language === field(request.query, 'lang'));
  if (chosen) response.cookie(LANGUAGE_COOKIE, chosen, { maxAge: YEAR, httpOnly: true, sameSite: 'lax' });
  const kept = LANGUAGES.find((language) => request.headers.cookie?.includes(`${LANGUAGE_COOKIE}=${language}`));
  return chosen ?? kept ?? ((request.acceptsLanguages(config.language, ...LANGUAGES) as Language) || config.language);
}

export function beginVisit(backend: Backend, request: Request, response: Response): Visit {
  const config = backend.config();
  const language = languageOf(config, request, response);
  const zone = zoneOf(config);
  const page = numberField(request.query, 'page') ?? 1;
  return {
    ...{ config, backend, language, zone, page, skip: (page - 1) * PAGE_SIZE },
    t: (text) => (typeof text === 'string' ? text : text[language]),
    time: (at) => showTime(at, zone).slice(0, 16),
    here: (changes) => pathWith(request.originalUrl, { lang: undefined, done: undefined, ...changes }),
  };
}

export function strategyNamed({ config }: Visit, name: unknown): Strategy {
  try {
    return findStrategy(config, name);
  } catch {
    throw new Refused('notFound');
  }
}

export const overviewOf = ({ overview }: Visit, { name }: Strategy): StrategyOverview =>
  overview!.strategies.find(({ strategy }) => strategy === name)!;

/** Always a path of the console's own, whatever `given` is. */
export function pathWith(given: string, changes: Record<string, string | number | undefined> = {}): string {
  const url = URL.parse(given, 'http://console') ?? new URL('http://console');
  for (const [name, value] of Object.entries(changes)) {
    if (value === undefined) url.searchParams.delete(name);
    else url.searchParams.set(name, String(value));
  }
  return `/${url.pathname.replace(/^[/\\]+/, '')}${url.search}`;
}

export const paths = {
  strategy: (name: string, page = ''): string => `/strategies/${name}${page}`,
  month: (strategy: string, month: string): string => `/months/${strategy}/${month}`,
  tieOuts: (month: string): string => `/tie-outs/${month}`,
  report: (view: string, more = ''): string => `/reports/${encodeURIComponent(view)}${more}`,
  workbook: (proof: string): string => `/workbooks/${proof}`,
  bill: (strategy: string, number: string): string => pathWith(`/strategies/${strategy}/bill`, { number }),
};
