// The options that each kind of job takes, as a workflow's input and as a command's flags.
import type { JobKind } from './jobs.js';

const WINDOW = ['from', 'to', 'days'] as const;
const DATED = ['month', 'datedFrom', 'datedTo'] as const;
const ALLOWANCES = ['allowDeletes', 'allowEmpty'] as const;

export const JOB_OPTIONS = {
  backfill: ['restart', 'now', ...ALLOWANCES],
  sync: ['now', ...ALLOWANCES],
  verify: [...WINDOW, ...DATED, 'bills', 'bill', 'restart', 'now'],
  reconcile: [...WINDOW, ...DATED, 'restart', 'now', ...ALLOWANCES, 'dryRun'],
  replay: [...WINDOW, 'bills', 'bill', 'deadLetters', 'allowDeletes'],
  prove: ['month', 'by', 'restart', 'allowEmpty', 'sync', 'repair'],
  undo: ['job', 'yes'],
} as const satisfies Record<JobKind, string[]>;
