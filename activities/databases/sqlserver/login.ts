// What the driver's login lacks. Each function is given a connection before it connects.
import { isIP } from 'node:net';
import { checkServerIdentity, type TLSSocket } from 'node:tls';
import type { Connection } from 'tedious';
import type { SqlServerConnection } from '../../../strategies/model.js';

const failure = (code: string): Error => Object.assign(new Error('The login was withheld.'), { code });

/**
 * The driver verifies a certificate against the name that it asks for in TLS, where an address is forbidden: new
 * versions of Node throw. So for an address it is given a made-up name and verifies nothing, and `guardLogin` does.
 */
export function tlsOptions({ host, trustServerCertificate }: SqlServerConnection): {
  serverName?: string;
  trustServerCertificate: boolean;
} {
  return isIP(host) ? { serverName: 'sqlserver', trustServerCertificate: true } : { trustServerCertificate };
}

function whyUntrusted(socket: TLSSocket, host: string): Error | undefined {
  // Node looks at the name only once the chain is good, and the name was made up.
  const code = String(socket.authorizationError);
  if (!socket.authorized && code !== 'ERR_TLS_CERT_ALTNAME_INVALID') return failure(code);
  return checkServerIdentity(host, socket.getPeerCertificate());
}

/** Sends the password only over TLS that is verified. The driver would send it when a server says that it has no TLS. */
export function guardLogin(connection: Connection, { host, trustServerCertificate }: SqlServerConnection): void {
  let secured: TLSSocket | undefined;
  connection.on('secure', (socket: TLSSocket) => (secured = socket));
  const sendLogin = connection.sendLogin7Packet.bind(connection);
  connection.sendLogin7Packet = () => {
    if (!secured) throw failure('ENOTLS');
    const untrusted =
      isIP(host) && !trustServerCertificate && whyUntrusted(secured, connection.routingData?.server ?? host);
    if (untrusted) throw untrusted;
    // A server may send the client on to another, which must earn the password too.
    secured = undefined;
    sendLogin();
  };
}

/** Adds `numbers` to a failed login's error. The driver keeps only the text of the last, which is "Login failed". */
export function keepLoginErrors(connection: Connection): void {
  const numbers: number[] = [];
  const note = ({ number }: { number: number }) => void numbers.push(number);
  connection.on('errorMessage', note).prependOnceListener('connect', (error?: Error) => {
    connection.off('errorMessage', note);
    if (error) Object.assign(error, { numbers });
  });
}
