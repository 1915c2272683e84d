// What the person who acted is told of a pause, a resume or a job.
import type { ActionAnswer } from '../actions.js';
import type { JobResult } from '../jobs.js';
import { explainFault } from './faults.js';
import { counted } from './jobs.js';
import type { Text } from './text.js';

export const pauseAnswers = {
  same: (by?: string): Text => ({
    en: `The same pause${by ? `, by ${by},` : ''} holds already, so none was added.`,
    zh: `已有一条${by ? `由 ${by} 设置的` : ''}相同的暂停，因此没有新增。`,
  }),
  endMoved: (time: string): Text => ({
    en: `A pause with this reason held already. It now ends at ${time}.`,
    zh: `已有一条原因相同的暂停，其自动恢复时间已改为 ${time}。`,
  }),
  outlasted: {
    en: 'Another pause lasts longer, so the strategy does not go on at that time.',
    zh: '另有一条暂停届时仍未解除，因此到时不会自动恢复。',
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

export function answerOfJob({ outcome, summary, verdict, counts, fault }: JobResult): ActionAnswer {
  if (outcome === 'cancelled') return { outcome };
  if (outcome === 'done') {
    const { en, zh } = counted(counts);
    return { outcome, said: verdict?.text.summary ?? (en ? { en: summary, zh: `${zh}。` } : NOTHING_TO_CHANGE) };
  }
  const kind = fault?.kind ?? 'Bug';
  const said = explainFault({ ...fault, kind, message: summary }).what;
  return { outcome: outcome === 'skipped' || kind === 'BadRequest' ? 'refused' : 'failed', said, detail: summary };
}
