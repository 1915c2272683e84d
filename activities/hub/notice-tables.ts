export const NOTICE_TABLES: string[] = [];
