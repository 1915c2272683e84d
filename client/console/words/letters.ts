// The words of the pages of dead letters.
import type { Text } from '../../../activities/contract/catalogue/text.js';
import { grouped, plural } from '../../../activities/contract/words.js';

export const letters = {
  title: { en: 'Dead letters', zh: '异常数据（死信）' },
  accepted: { en: 'Accepted', zh: '已接受' },
  someAccepted: (count: number): Text => ({ en: `${grouped(count)} accepted`, zh: `${grouped(count)} 行已接受` }),
  none: { en: 'None is open for this reason.', zh: '这个原因下已没有未处理的异常数据。' },
  count: (count: number): Text => ({ en: plural(count, 'row'), zh: `共 ${grouped(count)} 行` }),
  advice: {
    en: 'Correct the bill in Kingdee and replay it, or accept it as it is. An accepted row stays wrong or missing in reports, and stops alarming until it changes. A tick stands for all rows of its bill that have this reason.',
    zh: '可以在金蝶中改正单据后重新拉取，也可以接受现状。接受后，该行在报表中仍然缺失或有误，只是在再次变动之前不再告警。勾选一行，即选中该单据中同一原因的所有行。',
  },
  note: { en: 'Why they are accepted', zh: '接受的理由' },
  acceptTicked: { en: 'Accept the ticked', zh: '接受所选' },
  acceptAll: (count: number): Text => ({ en: `Accept all ${grouped(count)}`, zh: `全部接受（${grouped(count)} 行）` }),
  unacceptTicked: { en: 'Take back the ticked', zh: '取消接受所选' },
};
