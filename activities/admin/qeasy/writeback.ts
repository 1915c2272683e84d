// A scheme that puts a bill's number on a row of another database.
import type { Draft } from './draft.js';
import { isAuditedTerm, joinTerms } from './filter.js';
import { filterOf } from './source.js';
import type { Update } from './statements.js';
import { parameterIn, type Statement } from './target.js';
import { readValue } from './values.js';

const TO_FILL_IN = '?';

/** Adds the step to a draft, which has no form if its scheme does not name one. */
export function draftWriteback(draft: Draft, statement: Statement, { table, set, where }: Update): void {
  const { form, row, obstacles, notCarried, remarks } = draft;
  function fieldFor(written: string): string | undefined {
    const item = parameterIn(statement, written);
    const { origin, lost } = row && item?.unread.length === 0 ? readValue(item.name, item.value, row) : {};
    return origin && !lost && 'field' in origin && !origin.lookup ? origin.field : undefined;
  }
  const numbers = set.filter(([, value]) => value.startsWith(':'));
  const written = numbers.find(([, value]) => fieldFor(value)) ?? numbers[0];
  if (!written) return void obstacles.push("Its UPDATE writes no value of the source's row.");
  for (const [column] of set.filter((one) => one !== written)) {
    notCarried.push(`The column ${column}: a step of a write-back writes one column.`);
  }

  const [sId, number] = [fieldFor(where[1]), fieldFor(written[1])];
  if (!sId)
    obstacles.push(`Set sId to the Kingdee field that holds the value of ${where[0]}. The scheme does not say.`);
  if (!number) obstacles.push(`Set number to the Kingdee field that goes into ${written[0]}. The scheme does not say.`);
  const terms = filterOf(draft).terms.filter((term) => !isAuditedTerm(term));
  const step = {
    form: form?.id ?? TO_FILL_IN,
    billKey: form?.metadata?.primaryKey ?? form?.builtIn?.source.billKey,
    ...{ table: table.slice(-2).join('.'), keyColumn: where[0], column: written[0] },
  };
  Object.assign(draft.settings!, {
    ...{ sId: sId ?? TO_FILL_IN, number: number ?? TO_FILL_IN, filter: joinTerms(terms) || undefined },
    steps: { write: step },
  });
  remarks.push(
    'A write-back writes only to SQL Server, and only for audited bills that are not voided.',
    'It writes the same table as the scheme. Until you stop the scheme, run only check and preview for it.',
  );
}
