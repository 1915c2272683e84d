// A chat robot that does not take notices, and notices that name bills.
import { expect, onTestFinished, test } from 'vitest';
import { deliverNotices } from '../../activities/admin/notices/deliver.js';
import { gatherOverview } from '../../activities/admin/overview.js';
import { notices } from '../../activities/contract/catalogue/notices.js';
import { raiseNotice } from '../../activities/hub/notices.js';
import { openHub } from '../../activities/hub/open.js';
import { loadConfig } from '../../strategies/load/index.js';
import { startWebhook } from '../support/webhook.js';
import { OUT, startWorld } from '../support/world.js';

const [TAKEN, WRONG_SECRET] = [{ errcode: 0 }, { errcode: 310000 }];
const UNDELIVERED = expect.stringMatching(/-transfer-out has notices that did not arrive/);

async function withRobot() {
  const hook = Object.assign(await startWebhook(), { answer: WRONG_SECRET });
  const world = await startWorld({ bills: 1, sections: { webhook: { url: hook.url, format: 'dingtalk' } } });
  const config = loadConfig(world.file, world.env);
  const hub = openHub(config);
  onTestFinished(() => hub.close());
  const logged = [];
  return {
    ...{ hook, world },
    raise: (bill: string) => raiseNotice(hub, `${world.queue}-${OUT}`, notices.removed(1, [bill])),
    refuse(words: RegExp) {
      const get = () => (words.test(hook.received.at(-1).body.text.content) ? WRONG_SECRET : TAKEN);
      Object.defineProperty(hook, 'answer', { get, configurable: true });
    },
    /** The bills of the notices that the robot was sent, or else their headlines. */
    async deliver() {
      await deliverNotices({ config, hub }, undefined, (text) => logged.push(text)).catch(() => undefined);
      const texts = hook.received.splice(0).map(({ body }) => body.text.content);
      return texts.map((text) => /gives: (\w+)/.exec(text)?.[1] ?? text.split('\n')[0]);
    },
    /** The bills of the notices that were logged as lost. */
    lost: () => logged.map((text) => /gives: (\w+)/.exec(text)[1]),
    async problem() {
      const { problems } = await gatherOverview(config, hub, Promise.resolve(undefined), []);
      return problems.find((line) => line.includes('webhook'));
    },
  };
}

test('a robot that refuses every notice is a problem until one gets through, and then gets them all', async () => {
  const { hook, raise, deliver, problem } = await withRobot();
  expect(await problem()).toBeUndefined();
  for (const bill of ['A', 'B']) await raise(bill);
  await deliver();
  expect(await problem()).toMatch(/^Notices do not arrive.*code 310000/);
  hook.answer = TAKEN;
  expect(await deliver()).toEqual(['A', 'B']);
  expect(await problem()).toBeUndefined();
});

test('a notice that is refused for its own words holds back no other, and people are told that it is lost', async () => {
  const { raise, refuse, deliver, lost, problem } = await withRobot();
  refuse(/gives: Bad/);
  for (const bill of ['Bad1', 'Bad2', 'Bad3', 'A', 'B']) await raise(bill);
  const sent = [...(await deliver()), ...(await deliver()), ...(await deliver())];
  expect(sent.filter((bill) => !bill.startsWith('Bad'))).toEqual(['B', UNDELIVERED, 'A', UNDELIVERED]);
  expect(lost()).toEqual(['Bad1', 'Bad2', 'Bad3']);
  expect(await problem()).toBeUndefined();
  expect(await deliver()).toEqual([]);

  // A robot that refuses that news too is a problem until it takes it.
  refuse(/gives: Bad|did not arrive/);
  for (const bill of ['Bad4', 'C']) await raise(bill);
  expect(await deliver()).toEqual(['Bad4', 'C']);
  await raise('D');
  expect([...(await deliver()), ...(await deliver())]).toEqual([UNDELIVERED, 'D', UNDELIVERED]);
  expect(await problem()).toMatch(/^Notices do not arrive/);
  refuse(/gives: Bad/);
  expect(await deliver()).toEqual([UNDELIVERED]);
  expect(await problem()).toBeUndefined();
});

test('notices that have waited too long are told of in one', async () => {
  const { hook, world, raise, deliver, lost } = await withRobot();
  for (const bill of ['Old1', 'Old2']) {
    await raise(bill);
    await world.sql('UPDATE kdflow_notice SET raised_at = raised_at - INTERVAL 4 DAY ORDER BY id DESC LIMIT 1');
    await deliver();
  }
  await raise('A');
  hook.answer = TAKEN;
  expect(await deliver()).toEqual([UNDELIVERED, 'A']);
  expect(lost()).toEqual(['Old1', 'Old2']);
});

test('check sends a test only when asked, and what comes of it is the problem or its end', async () => {
  const { hook, world, problem } = await withRobot();
  await world.ok('check');
  expect(hook.received).toEqual([]);
  for (const flags of [['--send-test'], []])
    expect(await world.kdflow('check', ...flags)).toMatchObject({ code: 1, stdout: expect.stringMatching(/310000/) });
  hook.answer = TAKEN;
  await world.ok('check', '--send-test');
  expect(hook.received.map(({ body }) => body.text.content)).toEqual(Array(2).fill(expect.stringMatching(/a test/)));
  expect(await problem()).toBeUndefined();
});

test('a bill with many bad rows is named once, and hides no other', async () => {
  const world = await startWorld();
  const create = (lines: number, FQty: string) => world.out.create({ lines: Array(lines).fill({ FQty }) }).number;
  const differing = [30, 1, 1].map((lines) => create(lines, '1'));
  await world.job('backfill');
  await world.sql('UPDATE transfer_out SET FQty = 2');
  const { summary } = (await world.kdflow('verify', OUT, '--json')).json.verdict;
  const named = (text: string) => text.match(new RegExp(`${differing[0].replace(/\d+$/, '')}\\d+`, 'g')).sort();
  expect(named(summary)).toEqual(differing);

  const rejected = [6, 1, 1].map((lines) => create(lines, '***'));
  await world.kdflow('reconcile', OUT);
  const letters = (await world.status()).problemDetails.find(({ key }) => key === 'deadLetters');
  expect(named(letters.message)).toEqual(rejected);
  expect(letters.message).not.toContain('more');
});

test("copies that share a number, as organisations' do, are named once in a notice", async () => {
  const world = await startWorld({ bills: 40 });
  const ids = [...'AAAAABC'].map((letter) => world.out.create({ header: { FBillNo: `N-${letter}` } }).id);
  await world.job('backfill');
  const named = (event: string) => world.notices.find((one) => one.event === event).message.match(/N-\w/g);
  await world.sql("UPDATE transfer_out SET FQty = FQty + 1 WHERE FBillNo LIKE 'N-%'");
  await world.kdflow('verify', OUT);
  expect(named('failing')).toEqual(['N-A', 'N-B', 'N-C']);
  for (const id of ids) world.out.delete(id);
  await world.job('reconcile', '--allow-deletes');
  expect(named('removed')).toEqual(['N-A', 'N-B', 'N-C']);
});
