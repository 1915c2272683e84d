import { matching, scalar, type Value } from './values.js';

export function readHostAndPort(typed: string, example: string): string {
  const advice = `Give a host and a port, as in ${example}.`;
  const address = matching(/^([\w.-]+|\[[\da-f:.]+\]):\d+$/i, advice)(typed);
  if (Number(address.split(':').at(-1)) > 65535) throw new Error(advice);
  return address;
}

export const hostAndPort = (example: string): Value<string> => scalar((typed) => readHostAndPort(typed, example));
