// The web console's section.
import { z } from 'zod';
import { text } from './values.js';

export const consoleSection = z.strictObject({
  url: text.optional().describe('Where people open the console, for the links in notices.'),
});

export type ConsoleSettings = z.output<typeof consoleSection>;

export const secretsOfConsole = (settings: ConsoleSettings): string[] => (settings ? [] : []);
