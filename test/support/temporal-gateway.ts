import { once } from 'node:events';
import { connect, createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { inject, onTestFinished } from 'vitest';

/** Guards the dev server as a hosted Temporal is guarded: TLS, a client certificate, an API key and a header. */
export async function startGateway(authority, keys: string[]) {
  const { cert, key } = await authority.issue('temporal.test');
  const upstream = connect(`http://${inject('servers').temporal}`);
  const server = createSecureServer({ cert, key, ca: authority.cert, requestCert: true, rejectUnauthorized: true });
  server.on('stream', (stream, headers) => {
    stream.on('error', () => undefined);
    if (!keys.some((key) => headers.authorization === `Bearer ${key}`) || headers['x-tenant-id'] !== 'east') {
      // It echoes the key, which kdflow must still not print.
      const refusal = { 'grpc-status': 16, 'grpc-message': `Unknown key: ${headers.authorization}` };
      return stream.resume().respond({ 'content-type': 'application/grpc', ...refusal }, { endStream: true });
    }
    const call = upstream.request(headers).on('error', () => stream.destroy());
    let trailers = {};
    call.on('trailers', (received) => (trailers = received));
    call.on('response', (response) => {
      if (stream.destroyed) return;
      if ('grpc-status' in response) return stream.respond(response, { endStream: true });
      stream.respond(response, { waitForTrailers: true });
      call.pipe(stream.on('wantTrailers', () => stream.sendTrailers(trailers)));
    });
    stream.on('close', () => call.destroy()).pipe(call);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void (server.close(), upstream.destroy()));
  return `127.0.0.1:${(server.address() as AddressInfo).port}`;
}
