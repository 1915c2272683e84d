import { setImmediate as idle } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { together } from '../../activities/runtime/together.js';

test('work that runs side by side fails only when both sides have ended', async () => {
  const events = [];
  await together(
    async () => (await idle(), events.push('the first ends')),
    async () => (events.push('the second begins'), Promise.reject(new Error('the second fails'))),
  ).catch(({ message }) => events.push(message));

  expect(events).toEqual(['the second begins', 'the first ends', 'the second fails']);
});
