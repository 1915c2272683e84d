/** Made-up rows of bos_user. */
import { employee, EMPLOYEES_ON_BILLS, padded } from '../galaxy/base-data.js';
import { cycle } from '../galaxy/random.js';
import { DAY } from '../galaxy/values.js';
import type { CosmicRow } from './types.js';

const DEPARTMENTS = ['仓储部', '销售部', '生产部', '财务部'];
const POSITIONS = ['仓管员', '销售代表', '主管', '会计', '经理'];
const FIRST_DAY = Date.UTC(2022, 0, 4, 9, 30);

const time = (days: number): string => new Date(FIRST_DAY + days * DAY).toISOString().slice(0, 19).replace('T', ' ');

/** What real tenants turn out to hold. These come after the employees that Galaxy's bills name, who are all sound. */
const ODDITIES: CosmicRow[] = [
  { number: '' },
  { number: ' ' },
  { name: null },
  {},
  { number: employee(EMPLOYEES_ON_BILLS + 3).number },
  { createtime: null, modifytime: null },
];

export function user(index: number): CosmicRow {
  const serial = padded(index + 1, 6);
  const disabled = index >= EMPLOYEES_ON_BILLS && index % 9 === 0;
  const posts = Array.from({ length: index % 3 }, (_, post) => ({
    id: `191000000000${serial}${post}`,
    seq: post + 1,
    position: cycle(POSITIONS, index + post),
    isincharge: index % 10 === 1,
    dpt_id: `192000000000000000${(index + post) % DEPARTMENTS.length}`,
    dpt_number: `BM0${1 + ((index + post) % DEPARTMENTS.length)}`,
    dpt_name: cycle(DEPARTMENTS, index + post),
  }));
  return {
    id: index === 0 ? '1' : `1900000000000${serial}`,
    ...employee(index),
    username: `user${index + 1}`,
    phone: `10000${serial}`,
    email: index % 4 ? '' : `user${index + 1}@example.test`,
    idcard: `000000199001${serial}`,
    birthday: `${1970 + (index % 30)}-06-15 00:00:00`,
    gender: String(index % 3),
    enable: disabled ? '0' : '1',
    status: 'C',
    isforbidden: disabled && index % 2 === 0,
    createtime: time(index % 500),
    modifytime: time(500 + (index % 400)),
    disabledate: disabled ? time(900) : null,
    entryentity: posts.length > 0 ? posts : null,
    ...ODDITIES[index - EMPLOYEES_ON_BILLS],
  };
}
