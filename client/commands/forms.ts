import type { Commands } from '../invocation.js';

export const formsCommand: Commands = () => undefined;
