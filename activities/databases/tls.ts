// Which certificates of a MySQL or PostgreSQL server are accepted. Each answer is the text of a fault.
import { checkServerIdentity, type PeerCertificate, type TLSSocket } from 'node:tls';
import type { MysqlConnection } from '../../strategies/model.js';
import { oneLine } from '../contract/words.js';

type Trust = Pick<MysqlConnection, 'host' | 'ca' | 'fingerprint'>;

const HOW_TO_COMPARE = 'openssl x509 -noout -fingerprint -sha256 -in server-cert.pem';

/** MySQL makes an authority of its own at its first start, and signs just this one server certificate with it. */
const isGenerated = ({ subject, subjectaltname }: PeerCertificate): boolean =>
  !subjectaltname && /^MySQL_Server_.*Auto_Generated_Server_Certificate$/.test(String(subject?.CN));

/** Gives nothing if the certificate is accepted. */
export function whyUntrusted(socket: TLSSocket, { host, ca, fingerprint }: Trust): string | undefined {
  const certificate = socket.getPeerCertificate();
  const refuse = (why: string, otherwise: string): string =>
    `${why}. ${otherwise}, or compare its fingerprint with the server's own (${HOW_TO_COMPARE}), and if they ` +
    `agree, give the connection this key: fingerprint: ${certificate.fingerprint256}`;

  if (fingerprint) {
    if (fingerprint.includes(certificate.fingerprint256)) return undefined;
    return refuse('its certificate is not the one that `fingerprint` names', 'Find out who answers at its address');
  }
  if (!socket.authorized) {
    const why = `its certificate is not trusted (${String(socket.authorizationError)})`;
    return refuse(why, 'Name its authority in `caFile`');
  }
  if (ca && isGenerated(certificate)) return undefined;
  const mismatch = checkServerIdentity(host, certificate);
  if (!mismatch) return undefined;
  return refuse(`its certificate is not for ${host} (${oneLine(mismatch.message, 300)})`, 'Use a host that it names');
}

const OR_DO_WITHOUT = 'or, on a network that you trust, give the connection `tls: false`.';

export const OFFERS_NO_TLS = `the server offers no TLS. Turn it on there, ${OR_DO_WITHOUT}`;

/** OpenSSL's own errors do not pass, as a broken link does. Older builds of MySQL 5.7 stop at TLS 1.1. */
export function whyTlsFailed({ code = '' }: { code?: string }): string | undefined {
  if (!/^(ERR_SSL_|EPROTO)/.test(code)) return undefined;
  return `TLS failed (${code}). Have the server offer TLS 1.2 or later, ${OR_DO_WITHOUT}`;
}
