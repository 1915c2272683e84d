import type { Commands } from '../invocation.js';

export const monthCommands: Commands = () => undefined;
