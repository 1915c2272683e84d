import type { Socket } from 'node:net';
import { Duplex, type Writable } from 'node:stream';
import { TLSSocket, type SecureContext } from 'node:tls';

/** The types of TDS message. */
export const MESSAGE = {
  batch: 1,
  rpc: 3,
  reply: 4,
  attention: 6,
  bulk: 7,
  transaction: 14,
  login: 16,
  prelogin: 18,
} as const;

const HEADER_SIZE = 8;
const PACKET_SIZE = 4096;
const LAST_PACKET = 1;
const TLS_APPLICATION_DATA = 0x17;

export interface Channel {
  reply: (...tokens: Buffer[]) => void;
  /** From here on, the client shakes hands and then speaks TLS. `onName` gets the name that it asked for, if any. */
  startTls: (context: SecureContext, onName: (name: string) => void) => void;
}

function toPackets(type: number, payload: Buffer): Buffer {
  const packets: Buffer[] = [];
  const room = PACKET_SIZE - HEADER_SIZE;
  for (let at = 0; at < payload.length; at += room) {
    const body = payload.subarray(at, at + room);
    const header = Buffer.from([type, at + room >= payload.length ? LAST_PACKET : 0, 0, 0, 0, 0, 0, 0]);
    header.writeUInt16BE(HEADER_SIZE + body.length, 2);
    packets.push(header, body);
  }
  return Buffer.concat(packets);
}

/** Joins bytes into packets, and packets into messages. */
function messageReader(onMessage: (type: number, payload: Buffer) => void): (data: Buffer) => void {
  let unread = Buffer.alloc(0);
  let bodies: Buffer[] = [];
  return (data) => {
    unread = Buffer.concat([unread, data]);
    while (unread.length >= HEADER_SIZE && unread.length >= unread.readUInt16BE(2)) {
      const packet = unread.subarray(0, Math.max(HEADER_SIZE, unread.readUInt16BE(2)));
      unread = unread.subarray(packet.length);
      bodies.push(packet.subarray(HEADER_SIZE));
      if (packet.readUInt8(1) & LAST_PACKET) {
        const payload = Buffer.concat(bodies);
        bodies = [];
        onMessage(packet.readUInt8(0), payload);
      }
    }
  };
}

/** Carries TDS messages over a socket. TLS's handshake rides inside PRELOGIN messages; afterwards TLS wraps TDS. */
export function openChannel(socket: Socket, onMessage: (type: number, payload: Buffer) => void): Channel {
  let output: Writable = socket;
  let cipherText: Duplex | undefined;
  let handshakeOver = false;

  const readPlain = messageReader((type, payload) => {
    if (cipherText && type === MESSAGE.prelogin) cipherText.push(payload);
    else onMessage(type, payload);
  });
  socket.on('data', (data: Buffer) => {
    if (cipherText && data[0] === TLS_APPLICATION_DATA) handshakeOver = true;
    if (handshakeOver) cipherText?.push(data);
    else readPlain(data);
  });

  // The client reads one message for each that it sends, so the records of one flight go together.
  const flight: Buffer[] = [];
  const sendFlight = () => socket.write(toPackets(MESSAGE.prelogin, Buffer.concat(flight.splice(0))));

  return {
    reply: (...tokens) => void output.write(toPackets(MESSAGE.reply, Buffer.concat(tokens))),
    startTls(secureContext, onName) {
      cipherText = new Duplex({
        read: () => undefined,
        write(records: Buffer, _encoding, written) {
          if (handshakeOver) socket.write(records);
          else if (flight.push(records) === 1) setImmediate(sendFlight);
          written();
        },
      });
      const tls = new TLSSocket(cipherText, {
        isServer: true,
        secureContext,
        SNICallback(name, choose) {
          onName(name);
          choose(null, secureContext);
        },
      });
      tls.on('data', messageReader(onMessage)).on('error', () => setImmediate(() => socket.end()));
      socket.on('close', () => tls.destroy());
      output = tls;
    },
  };
}
