// The columns of a drafted strategy: their types and labels, and which of them one row can hold.
import type { Column } from '../../../strategies/model.js';
import type { FormField } from '../../sources/galaxy/metadata.js';
import { fitsInRow } from '../../targets/mysql/column-types.js';

/** The metadata gives no lengths, so these names stand for text that may be long. */
const PROSE = /note|remark|memo|descr|specif|address|explanation/i;
const PERSONAL = {
  key: /mobile|phone|^FTel|e-?mail|bank|idcard|certnum|address|linkman/i,
  label: /手机|电话|邮箱|邮件|银行|开户|账号|账户|身份证|证件|地址|联系人|收货人/,
};
/** InnoDB keeps up to 41 bytes of each column within the 8 kB of a row. */
const MOST_COLUMNS = 180;
const CODE_LENGTH = 100;
const TEXT_LENGTH = 255;
const LABEL_LENGTH = 60;

export interface Drafted extends Column {
  label: string;
  onLine: boolean;
  /** Whether it is the name of a reference. */
  isName?: boolean;
}

export function columnsFor({ key, label, type, reference, nameKey }: FormField, onLine: boolean): Drafted[] {
  const column = (from: string, type: Column['type'], label: string, length = TEXT_LENGTH): Drafted => {
    const name = from.replaceAll('.', '_').slice(-64);
    return { name, from, type, label, onLine, ...(type === 'text' && { length }) };
  };
  if (!nameKey) return [column(key, type === 'text' && PROSE.test(key) ? 'longtext' : type, label)];
  const thing = label.replace(/(?<=.)(编码| code)$/i, '');
  const [code, name] = /\p{Script=Han}/u.test(label) ? ['编码', '名称'] : [' code', ' name'];
  // A flex field may not say what it refers to. Then the tenant refuses the name that is wrong.
  const nameKeys = reference ? [nameKey] : ['FName', 'FDataValue'];
  return [
    column(`${key}.FNumber`, 'text', thing + code, CODE_LENGTH),
    ...nameKeys.map((ending) => ({ ...column(`${key}.${ending}`, 'text', thing + name), isName: true })),
  ];
}

export const isPersonal = ({ from, label, type }: Drafted): boolean =>
  type.endsWith('text') && (PERSONAL.key.test(from) || PERSONAL.label.test(label));

/** Where a row cannot hold all, the names of references give way first, and then the header's fields. */
export function thatFit(columns: Drafted[], required: string[]): Set<Drafted> {
  const rank = ({ from, onLine, isName }: Drafted): number =>
    required.includes(from) ? 0 : (onLine ? 1 : 2) + (isName ? 2 : 0);
  const kept: Drafted[] = [];
  for (const column of columns.toSorted((a, b) => rank(a) - rank(b))) {
    if (kept.length < MOST_COLUMNS && fitsInRow([...kept, column])) kept.push(column);
  }
  return new Set(kept);
}

/** `ids` are numbers unless their column says otherwise. */
export function lineFor({ name, from, type, length, label }: Drafted, ids: string[]): string {
  const shown = [...plainText(label)].slice(0, LABEL_LENGTH).join('').trim();
  const keys = [
    `from: ${from}`,
    (type !== 'text' || ids.includes(from)) && `type: ${type}`,
    length === CODE_LENGTH && `length: ${length}`,
    shown && `label: ${/^\p{Script=Han}[\p{L}\p{N}（）%.]*$/u.test(shown) ? shown : JSON.stringify(shown)}`,
  ];
  return `${name}: { ${keys.filter(Boolean).join(', ')} }`;
}

/** Kingdee's text must not end a line of the config, or name a variable there. */
export const plainText = (text: string): string =>
  text
    .replace(/[\p{C}\s]+/gu, ' ')
    .replaceAll('${', '$ {')
    .trim();
