// What a scheme reads from Kingdee, and when.
import { sameName } from '../../../strategies/problems.js';
import { readWhen } from '../../../strategies/schedules.js';
import { fieldKey } from '../../../strategies/schema/values.js';
import type { Draft } from './draft.js';
import { splitFilter, type SplitFilter } from './filter.js';
import { fieldNamed, fieldOfProperty, typeOf, type KnownForm } from './forms.js';
import type { Scheme } from './schemes.js';
import { isFilled, itemNamed, keyIn, parameterOf, rowItemsOf, textIn, type Json } from './side.js';
import type { Row } from './values.js';

/** These say how Qeasy calls, pages and stages, which kdflow does in its own way. */
const KEYS_READ =
  /^(api|type|effect|method|name|id|number|idCheck|pagination|(other)?(request|response)|buildModel|autoFillResponse|operation|sql|params)$/i;

export const readsKingdee = (source: Json): boolean => sameName(textIn(source, 'api'), 'executeBillQuery');

export function rowOf({ source, target }: Scheme, form: KnownForm): Row | undefined {
  if (!source || !readsKingdee(source)) return undefined;
  const items = rowItemsOf(source);
  // A target that merges rows into bills has a bill's lines under this name.
  const lines = `${textIn(keyIn(target, 'operation'), 'bodyName')}.`;
  return {
    typeOf: (field) => typeOf(form, field),
    fieldOf(name) {
      const item = itemNamed(items, name.startsWith(lines) ? name.slice(lines.length) : name);
      if (item?.value?.trim()) return fieldKey.safeParse(item.value).data;
      return item && (fieldOfProperty(form, item.name) ?? fieldNamed(form, item.name));
    },
  };
}

export function filterOf(draft: Draft): SplitFilter {
  const written = draft.scheme.source ? parameterOf(draft.scheme.source, 'FilterString') : '';
  const split = written.includes('${') ? undefined : splitFilter(written);
  if (!split) {
    draft.obstacles.push(
      "Its FilterString mixes Qeasy's placeholders with other conditions. Add a filter that says which bills belong in the table.",
    );
    return splitFilter('')!;
  }
  if (split.impliesAudited) {
    draft.remarks.push('The scheme selects by the audit date, and so gets only audited bills. The filter says that.');
  }
  for (const date of split.movingDates) {
    draft.notCarried.push(`The moving limit on ${date}. kdflow keeps bills of any date, unless you add since.`);
  }
  return split;
}

/** The schedule, if the scheme's file has one. It also lists whatever else there would change what the scheme does. */
export function settingsAround({ scheme, notCarried }: Draft): { schedule?: string } {
  for (const [role, side] of Object.entries({ source: scheme.source, target: scheme.target })) {
    const unread = Object.keys(side ?? {}).filter((key) => !KEYS_READ.test(key.trim()) && isFilled(keyIn(side, key)));
    if (unread.length > 0) notCarried.push(`These keys of the ${role}: ${unread.join(', ')}.`);
  }
  const has = (pattern: RegExp): boolean => scheme.around.some(([path]) => pattern.test(path));
  if (has(/(?<!de)script|event/i))
    notCarried.push('Its event scripts. Read them: they may change values or skip rows.');
  if (has(/dispatch_?condition/i)) notCarried.push('Its waiting for other schemes. Name their strategies under after.');

  const crons = scheme.around.filter(([path]) => /cron\w*$/i.test(path));
  const [ofTarget, ofSource] = [true, false].map((is) => crons.find(([path]) => /target/i.test(path) === is)?.[1]);
  const [own, other] = scheme.source && readsKingdee(scheme.source) ? [ofSource, ofTarget] : [ofTarget ?? ofSource];
  if (other && other !== own) notCarried.push("The target's cron. kdflow writes as soon as it has read.");
  if (!own) {
    notCarried.push('Its cron, which is not in the file. Add schedule, or kdflow syncs every 10 minutes.');
    return {};
  }
  try {
    readWhen(own);
    return { schedule: own };
  } catch (error) {
    notCarried.push(`Its cron, so the schedule is manual. ${(error as Error).message}`);
    return { schedule: 'manual' };
  }
}
