// Each command's name and summary, in the order of the help. Its file is imported only when it is asked for.
import type { DefineCommand } from './invocation.js';

export interface ListedCommand {
  summary: string;
  load: () => Promise<DefineCommand>;
}

export const COMMANDS: Record<string, ListedCommand> = {
  demo: {
    summary: 'Start Temporal, MySQL, PostgreSQL, simulated Kingdee and a worker here, and show them working',
    load: async () => (await import('./commands/demo.js')).demoCommand,
  },
  simulate: {
    summary: 'Serve a made-up Kingdee tenant on this machine to practise on, and print the settings for it',
    load: async () => (await import('./commands/simulate.js')).simulateCommand,
  },
  survey: {
    summary: 'Find out what a Galaxy tenant holds and how its server behaves. Needs only a connection, and only reads',
    load: async () => (await import('./commands/survey.js')).surveyCommand,
  },
  init: {
    summary: 'Write a first config, .env.example, .gitignore and the JSON Schema for editors. Overwrites nothing',
    load: async () => (await import('./commands/init.js')).initCommand,
  },
  check: {
    summary: 'Try the connections, fields, filters and tables. Needs no Temporal, and changes no data',
    load: async () => (await import('./commands/check.js')).checkCommand,
  },
  preview: {
    summary: 'Show a few rows as they would be written. Needs no Temporal, and writes nothing',
    load: async () => (await import('./commands/preview.js')).previewCommand,
  },
  forms: {
    summary: "Find a Galaxy form's id by its name, and say which forms have a built-in",
    load: async () => (await import('./commands/forms.js')).formsCommand,
  },
  'built-ins': {
    summary: 'List the built-in strategies, or print one with all of its columns',
    load: async () => (await import('./commands/forms.js')).builtInsCommand,
  },
  fields: {
    summary: "List a Galaxy form's field keys, labels and types, or print a strategy for it",
    load: async () => (await import('./commands/fields.js')).fieldsCommand,
  },
  import: {
    summary: 'Print strategies for Qeasy schemes, and list what could not be carried over',
    load: async () => (await import('./commands/import.js')).importCommand,
  },
  compare: {
    summary: "Explain each difference between another tool's table and a mirror. Exits 0 only if equal",
    load: async () => (await import('./commands/compare.js')).compareCommand,
  },
  start: {
    summary: 'Apply the config, then run a worker and the console until stopped. With no Temporal, it runs one too',
    load: async () => (await import('./commands/start.js')).startCommand,
  },
  apply: {
    summary: 'Make tables, schedules and strategy workflows match the config. Safe to repeat',
    load: async () => (await import('./commands/apply.js')).applyCommand,
  },
  worker: {
    summary: 'Run workflows and activities until stopped. Any number of workers can share a config',
    load: async () => (await import('./commands/worker.js')).workerCommand,
  },
  health: {
    summary: 'Exit 1 unless a worker on this machine or container reports to the hub and polls Temporal',
    load: async () => (await import('./commands/health.js')).healthCommand,
  },
  backfill: {
    summary: 'Load everything, check the count, and go live',
    load: async () => (await import('./commands/jobs.js')).jobCommand,
  },
  sync: {
    summary: 'Run one incremental sync now',
    load: async () => (await import('./commands/jobs.js')).jobCommand,
  },
  verify: {
    summary: 'Compare every cell with Kingdee and change nothing. Exits 0 only if they are equal',
    load: async () => (await import('./commands/jobs.js')).jobCommand,
  },
  reconcile: {
    summary: 'Compare with Kingdee, then repair what differs',
    load: async () => (await import('./commands/jobs.js')).jobCommand,
  },
  replay: {
    summary: 'Read some bills from Kingdee again: a time range, bill numbers, or the dead letters',
    load: async () => (await import('./commands/jobs.js')).jobCommand,
  },
  prove: {
    summary: 'Sync, compare every cell of a month with Kingdee, and write a workbook to sign. Exits 0 only if equal',
    load: async () => (await import('./commands/prove.js')).proveCommand,
  },
  workbook: {
    summary: 'Write the workbook of a proof that was made before, without asking Kingdee',
    load: async () => (await import('./commands/prove.js')).workbookCommand,
  },
  months: {
    summary: 'List the months that have a proof. With --month, its proofs and its changes after a close',
    load: async () => (await import('./commands/months.js')).monthsCommand,
  },
  'tie-outs': {
    summary: "Hold a month's bills against Kingdee's own reports, and list or sign the gaps",
    load: async () => (await import('./commands/tie-outs.js')).tieOutsCommand,
  },
  close: {
    summary: 'Close a month whose latest proof is equal. Any later change to it is then reported',
    load: async () => (await import('./commands/close.js')).closeCommand,
  },
  acknowledge: {
    summary: 'Say that the changes to a closed month have been seen. It stays closed',
    load: async () => (await import('./commands/close.js')).acknowledgeCommand,
  },
  reopen: {
    summary: 'Reopen a closed month, so that changes to it are no longer reported',
    load: async () => (await import('./commands/close.js')).reopenCommand,
  },
  pause: {
    summary: 'Stop calling Kingdee and writing, at the next batch boundary, until resumed',
    load: async () => (await import('./commands/control.js')).pauseCommand,
  },
  resume: {
    summary: 'Lift the latest pause. Also retries at once, and allows another login after a refused one',
    load: async () => (await import('./commands/control.js')).resumeCommand,
  },
  cancel: {
    summary: 'End the running job. A backfill, verify or reconcile goes on from its checkpoint when started again',
    load: async () => (await import('./commands/control.js')).cancelCommand,
  },
  status: {
    summary: 'Show each strategy: state, freshness, rows, dead letters, and what is wrong',
    load: async () => (await import('./commands/status.js')).statusCommand,
  },
  console: {
    summary: 'Serve the web console for ops and finance, in Chinese and English, until stopped',
    load: async () => (await import('./commands/console.js')).consoleCommand,
  },
  runs: {
    summary: 'Show recent jobs, newest first',
    load: async () => (await import('./commands/runs.js')).runsCommand,
  },
  'dead-letters': {
    summary: 'List the rows that could not be written as they are, by reason',
    load: async () => (await import('./commands/dead-letters.js')).deadLettersCommand,
  },
  accept: {
    summary: 'Accept open dead letters as they stand, so that they stop alarming until their rows change',
    load: async () => (await import('./commands/accept.js')).acceptCommand,
  },
  views: {
    summary: 'Show the business views: what each means, its columns, and what it still needs',
    load: async () => (await import('./commands/views.js')).viewsCommand,
  },
  export: {
    summary: "Write a business view or a strategy's table as .xlsx or .csv",
    load: async () => (await import('./commands/export.js')).exportCommand,
  },
  mcp: {
    summary: 'Serve the tables and views to an AI assistant, read-only, on standard input and output',
    load: async () => (await import('./commands/mcp.js')).mcpCommand,
  },
  trace: {
    summary: 'Show a bill in Kingdee and in the target, why they differ, and its past',
    load: async () => (await import('./commands/trace.js')).traceCommand,
  },
  undo: {
    summary: 'Show what a job changed and could be put back. With --yes, pause the strategy and put it back',
    load: async () => (await import('./commands/undo.js')).undoCommand,
  },
  changes: {
    summary: "Print a mirror's changes after a cursor, as JSON, and the cursor to go on from",
    load: async () => (await import('./commands/changes.js')).changesCommand,
  },
  'support-bundle': {
    summary: 'Write what a maintainer needs to find a fault, with no business data, secrets or addresses',
    load: async () => (await import('./commands/support-bundle.js')).supportBundleCommand,
  },
};
