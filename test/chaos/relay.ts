// Stands between the workers and a database, and can go silent: nothing passes either way, and neither end is told.
import { once } from 'node:events';
import { connect, createServer, type AddressInfo } from 'node:net';

export async function startSilencer(url: string) {
  const { hostname: host, port } = new URL(url);
  const links = new Set<{ silent: boolean; ends }>();
  const listener = createServer({ noDelay: true, allowHalfOpen: true }, (client) => {
    const server = connect({ host, port: Number(port), noDelay: true });
    const link = { silent: false, ends: [client, server] };
    links.add(link);
    for (const [from, to] of [link.ends, link.ends.toReversed()]) {
      from.on('data', (data) => link.silent || to.write(data)).on('error', () => undefined);
      for (const event of ['end', 'close']) from.on(event, () => link.silent || (to.end(), links.delete(link)));
    }
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  return {
    url: Object.assign(new URL(url), { port: (listener.address() as AddressInfo).port }).href,
    /** As in a failover: the open connections go silent, and new ones work. */
    silence: () => links.forEach((link) => (link.silent = true)),
    stop() {
      listener.close();
      for (const { ends } of links) for (const socket of ends) socket.destroy();
    },
  };
}
