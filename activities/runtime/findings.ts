// What `kdflow check` reports, whichever system it is looking at.
import { Fault } from './fault.js';

export interface Finding {
  /** Only a problem fails the check. */
  level: 'ok' | 'notice' | 'problem';
  message: string;
}

/** Findings as they are made, and then what the next step needs to know. */
export type Findings<Result = void> = AsyncGenerator<Finding, Result, void>;

export const ok = (message: string): Finding => ({ level: 'ok', message });
export const notice = (message: string): Finding => ({ level: 'notice', message });
export const problem = (message: string): Finding => ({ level: 'problem', message });

/** Gives a fault in place of a result, so that the work goes on. One that is not expected is thrown. */
export async function orFault<T>(work: Promise<T>, isExpected?: (fault: Fault) => boolean): Promise<T | Fault> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Fault && (isExpected?.(error) ?? true)) return error;
    throw error;
  }
}

/** What was found before a fault is kept, and the fault is the last finding. */
export async function collect(found: AsyncIterable<Finding>): Promise<Finding[]> {
  const findings: Finding[] = [];
  async function drain(): Promise<void> {
    for await (const finding of found) findings.push(finding);
  }
  const fault = await orFault(drain());
  return fault ? [...findings, problem(fault.wholeMessage)] : findings;
}

/** The messages of its problems, and its result. */
export async function readAll<Result>(found: Findings<Result>): Promise<{ problems: string[]; result: Result }> {
  const problems: string[] = [];
  let next = await found.next();
  for (; !next.done; next = await found.next()) if (next.value.level === 'problem') problems.push(next.value.message);
  return { problems, result: next.value };
}
