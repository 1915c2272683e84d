// Which of a server's certificates are accepted.
import { checkServerIdentity, type PeerCertificate, type TLSSocket } from 'node:tls';
import type { MysqlConnection } from '../../../strategies/model.js';
import { oneLine } from '../../contract/words.js';
import type { Fault } from '../../runtime/fault.js';
import { mysqlFault, unavailable } from './errors.js';

const HOW_TO_COMPARE = 'openssl x509 -noout -fingerprint -sha256 -in server-cert.pem';

/** MySQL makes an authority of its own at its first start, and signs just this one server certificate with it. */
const isGenerated = ({ subject, subjectaltname }: PeerCertificate): boolean =>
  !subjectaltname && /^MySQL_Server_.*Auto_Generated_Server_Certificate$/.test(String(subject?.CN));

/** Gives nothing if the certificate is accepted. */
export function certificateFault(socket: TLSSocket, settings: MysqlConnection): Fault | undefined {
  const certificate = socket.getPeerCertificate();
  const refuse = (why: string, otherwise: string): Fault =>
    mysqlFault(
      settings,
      'Config',
      `${why}. ${otherwise}, or compare its fingerprint with the server's own (${HOW_TO_COMPARE}), and if they ` +
        `agree, give the connection this key: fingerprint: ${certificate.fingerprint256}`,
    );

  if (settings.fingerprint) {
    if (settings.fingerprint.includes(certificate.fingerprint256)) return undefined;
    return refuse('its certificate is not the one that `fingerprint` names', 'Find out who answers at its address');
  }
  if (!socket.authorized) {
    const why = `its certificate is not trusted (${String(socket.authorizationError)})`;
    return refuse(why, 'Name its authority in `caFile`');
  }
  if (settings.ca && isGenerated(certificate)) return undefined;
  const mismatch = checkServerIdentity(settings.host, certificate);
  if (!mismatch) return undefined;
  const why = `its certificate is not for ${settings.host} (${oneLine(mismatch.message, 300)})`;
  return refuse(why, 'Use a host that it names');
}

const OR_DO_WITHOUT = 'or, on a network that you trust, give the connection `tls: false`.';

export const offersNoTls = (settings: MysqlConnection): Fault =>
  mysqlFault(settings, 'Config', `the server offers no TLS. Turn it on there, ${OR_DO_WITHOUT}`);

/** OpenSSL's own errors do not pass, as a broken link does. Older builds of MySQL 5.7 stop at TLS 1.1. */
export function handshakeFault({ code = '', message }: NodeJS.ErrnoException, settings: MysqlConnection): Fault {
  if (!/^(ERR_SSL_|EPROTO)/.test(code)) return unavailable(settings, message);
  return mysqlFault(
    settings,
    'Config',
    `TLS failed (${code}). Have the server offer TLS 1.2 or later, ${OR_DO_WITHOUT}`,
  );
}
