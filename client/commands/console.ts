import type { Commands } from '../invocation.js';

export const consoleCommand: Commands = () => undefined;
