// A webhook on loopback, which keeps what it is sent.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export async function startWebhook() {
  const server = createServer(async (request, response) => {
    const received = { query: new URL(request.url, hook.url).searchParams, body: await json(request) };
    if (hook.hangs) return void hook.unanswered.push(received);
    hook.received.push(received);
    response.writeHead(hook.status).end(JSON.stringify(hook.answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const hook = {
    url: `http://127.0.0.1:${server.address().port}/robot/send?access_token=robot-token-1234`,
    status: 200,
    answer: {} as unknown,
    hangs: false,
    received: [],
    unanswered: [],
    events: () => hook.received.map(({ body }) => body.event),
    hangUp: () => server.closeAllConnections(),
    stop: () => (hook.hangUp(), new Promise((closed) => server.close(closed))),
  };
  onTestFinished(async () => void (await hook.stop()));
  return hook;
}
