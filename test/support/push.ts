// A mirror, a push of it, and the push's receiver.
import { Webhook } from 'standardwebhooks';
import { onTestFinished } from 'vitest';
import { startReceiver } from '../../sandbox/receiver.js';
import { OUT, startWorld, until } from './world.js';

const FORM = 'STK_TRANSFEROUT';
const COLUMNS = { number: 'FBillNo', note: 'FNOTE', line: 'id', quantity: 'FQty' };

/** Every message is checked by the specification's own library. `reply` can plant a fault. */
export async function startPush({ push = {}, wms = {}, mirror = {}, ...options } = {}) {
  const receiver = await startReceiver();
  onTestFinished(() => receiver.stop());
  const self = { deliveries: [], reply: undefined };
  receiver.answer = (delivery) => {
    self.deliveries.push({
      ...delivery,
      at: Date.now(),
      message: new Webhook(receiver.secret).verify(delivery.body, delivery.headers),
    });
    return self.reply?.(delivery);
  };
  const strategies = (more = {}, moreOfMirror = {}) => ({
    [OUT]: { use: OUT, ...mirror, ...moreOfMirror },
    wms: { kind: 'push', from: OUT, to: 'wms', columns: COLUMNS, ...push, ...more },
  });
  const connections = {
    wms: { type: 'http', url: receiver.url, secret: receiver.secret, callsPerMinute: 60_000, ...wms },
  };
  const world = await startWorld({ bills: 20, strategies: strategies(), connections, ...options });

  const held = () =>
    receiver
      .bills()
      .flatMap(({ header, lines }) => lines.map(({ line, quantity }) => [header.number, line, Number(quantity)].join()))
      .sort();
  const inKingdee = (keep?) =>
    world.galaxy
      .rows(FORM, ['FID', 'FBillNo', 'FSTKTRSOUTENTRY_FEntryID', 'FQty', 'FDocumentStatus'], keep)
      .map((row) => [row.FBillNo?.trim(), row.FSTKTRSOUTENTRY_FEntryID, Number(row.FQty)].join())
      .sort();
  const idle = () => until(async () => (await world.status('wms')).jobs.length === 0);
  async function goLive() {
    await world.job('backfill');
    await world.ok('backfill', 'wms');
    self.deliveries.length = 0;
  }
  return Object.assign(self, { world, receiver, connections, strategies, held, inKingdee, idle, goLive });
}
