import { hash } from 'node:crypto';

/** Short, since it only tells whether one row has changed. */
export const digestOf = (...parts: unknown[]): string => digestOfJson(JSON.stringify(parts));

/** The same, from the list of parts as JSON. */
export const digestOfJson = (parts: string): string => hash('sha1', parts).slice(0, 16);
