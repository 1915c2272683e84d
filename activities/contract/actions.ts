// What comes of an action in the console. Its answer may come long after it was asked, as when no worker runs.
import type { Text } from './catalogue/text.js';

/** Where a workflow's answer belongs: the action's row, and the strategy by the name that it had then. */
export interface ActionRef {
  id: number;
  strategy: string;
}

/** In the order in which one strategy's answer decides the outcome of an action on several. */
export const ENDINGS = ['failed', 'refused', 'unconfirmed', 'cancelled', 'done', 'unchanged'] as const;

export interface ActionAnswer {
  outcome: (typeof ENDINGS)[number];
  /** For the person who acted. */
  said?: Text;
  /** For engineers, in English. */
  detail?: string;
}

/** What an owner has for the record of actions. */
export type ActionNews =
  | { action: ActionRef; answer: ActionAnswer }
  /** Epoch milliseconds. */
  | { pauseEndedAt: number; reason?: string; by?: string };
