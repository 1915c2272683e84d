import type { Text } from '../contract/catalogue/text.js';

/** Shorter ones would blank out ordinary words. */
const SHORTEST_SECRET = 8;

/** A second line of defence: no message is built from a secret, but a server might echo one. */
export function withoutSecrets(text: string, secrets: string[]): string {
  return secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)])
    .reduce((clean, secret) => clean.replaceAll(secret, '[secret]'), text);
}

export const textWithoutSecrets = ({ en, zh }: Text, secrets: string[]): Text => ({
  en: withoutSecrets(en, secrets),
  zh: withoutSecrets(zh, secrets),
});
