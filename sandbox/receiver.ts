// A receiver for a push, such as a warehouse system would have: it checks each signature, and keeps the latest bills.
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface ReceivedBill {
  id: string;
  version: number;
  header?: Record<string, unknown>;
  lines?: Record<string, unknown>[];
}

export interface Delivery {
  headers: IncomingHttpHeaders;
  body: string;
  bill: ReceivedBill;
}

export interface Receiver {
  url: string;
  secret: string;
  /** The bills that have not been removed. */
  bills(): ReceivedBill[];
  /** Awaited first. With a status of its own, the message is not taken. */
  answer?: (delivery: Delivery) => Promise<Answer | undefined> | Answer | undefined;
  stop(): Promise<void>;
}

interface Answer {
  status: number;
  headers?: Record<string, string>;
  body?: string;
}

export async function startReceiver(): Promise<Receiver> {
  const key = randomBytes(32);
  const latest = new Map<string, ReceivedBill>();

  async function take(headers: IncomingHttpHeaders, body: string): Promise<Answer> {
    const signed = [headers['webhook-id'], headers['webhook-timestamp'], body].join('.');
    const signatures = String(headers['webhook-signature']).split(' ');
    if (!signatures.includes(`v1,${createHmac('sha256', key).update(signed).digest('base64')}`)) return { status: 401 };
    const bill = (JSON.parse(body) as { data: ReceivedBill }).data;
    const answer = await receiver.answer?.({ headers, body, bill });
    if (!answer && bill.version > (latest.get(bill.id)?.version ?? 0)) latest.set(bill.id, bill);
    return answer ?? { status: 204 };
  }

  const server = createServer((request, response) => {
    text(request)
      .then((body) => take(request.headers, body))
      .then(({ status, headers, body }) => response.writeHead(status, headers).end(body))
      .catch(() => response.destroy());
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver: Receiver = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/bills`,
    secret: `whsec_${key.toString('base64')}`,
    bills: () => [...latest.values()].filter(({ header }) => header),
    async stop() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
  return receiver;
}
