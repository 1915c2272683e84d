export const CONSOLE_TABLES: string[] = [];
