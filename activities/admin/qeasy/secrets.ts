// What in a scheme's file may be a secret. None of it is printed.
import { isMapping } from '../../../strategies/problems.js';
import { keyIn, textIn } from './side.js';

const SECRET_NAME =
  /secret|passw|pwd|token|credential|authori[sz]ation|cookie|signature|(api|app|access|private|sign)_?key|密码|密钥|秘钥|令牌/i;
/** An address with a login in it, a setting such as `token=…`, or a header's value. */
const SECRET_TEXT = /:\/\/[^/\s]*@|(secret|passw(or)?d|pwd|token|key)=|^(Bearer|Basic) /i;

export const isSecret = (name: string, value: string): boolean => SECRET_NAME.test(name) || SECRET_TEXT.test(value);

/** `name` is of the key or the field that holds the JSON. */
export function secretsIn(json: unknown, name = ''): string[] {
  if (typeof json === 'string') return isSecret(name, json) && !/^\{\{[^{}]*\}\}$/.test(json) ? [json.trim()] : [];
  if (Array.isArray(json)) return json.flatMap((item) => secretsIn(item, name));
  if (!isMapping(json)) return [];
  const [field, value] = [textIn(json, 'field'), keyIn(json, 'value')];
  if (!field) return Object.entries(json).flatMap(([key, child]) => secretsIn(child, `${name} ${key}`));
  // A source's field has its own key as its value.
  const isKey = typeof value === 'string' && value.replaceAll('.', '_') === field;
  const named = `${name} ${field} ${textIn(json, 'label')}`;
  return [...(isKey ? [] : secretsIn(value, named)), ...secretsIn(keyIn(json, 'children'), named)];
}
