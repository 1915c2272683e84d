// What the person who acted is told of a pause, a resume or a job.
import type { ActionAnswer } from '../actions.js';
import type { JobResult } from '../jobs.js';
import { explainFault } from './faults.js';
import { counted } from './jobs.js';
import type { Text } from './text.js';

export const pauseAnswers = {
  same: {
    en: 'The same pause holds already, so none was added.',
    zh: '已有一条相同的暂停，因此没有新增。',
  },
  endSet: (time: string): Text => ({
    en: `The same pause held already. It now ends at ${time}.`,
    zh: `已有一条相同的暂停，现改为于 ${time} 自动解除。`,
  }),
  endRemoved: {
    en: 'The same pause held already. It no longer ends by itself.',
    zh: '已有一条相同的暂停，现改为不再自动解除。',
  },
  lifted: (by: string): Text => ({ en: `The pause by ${by} was lifted.`, zh: `已解除 ${by} 设置的暂停。` }),
  outlasted: {
    en: 'This pause ends at its time, but another one lasts longer.',
    zh: '这一条暂停会按时解除，但届时还有其他暂停，策略不会自动恢复。',
  },
  noSuchPause: {
    en: 'That pause had ended already, so nothing was lifted.',
    zh: '该暂停此前已经解除，本次没有解除任何暂停。',
  },
  stillPaused: { en: 'Another pause still holds.', zh: '仍有其他暂停未解除。' },
  pausedMeanwhile: {
    en: 'It has been paused meanwhile, so nothing is tried until it is resumed.',
    zh: '策略在此期间已被暂停，恢复之前不会重试。',
  },
};

const NOTHING_TO_CHANGE: Text = { en: 'Nothing had changed.', zh: '没有发现变动。' };

export function answerOfJob({ outcome, summary, verdict, counts, notes, fault }: JobResult): ActionAnswer {
  if (outcome === 'cancelled') return { outcome };
  if (outcome === 'done') {
    const { en, zh } = counted(counts);
    const said = verdict?.text.summary ?? (en ? { en: summary, zh: `${zh}。` } : NOTHING_TO_CHANGE);
    return { outcome, said, detail: notes.join(' ') || undefined };
  }
  const kind = fault?.kind ?? 'Bug';
  const said = explainFault({ ...fault, kind, message: summary }).what;
  return { outcome: outcome === 'skipped' || kind === 'BadRequest' ? 'refused' : 'failed', said, detail: summary };
}
