export const PROOF_TABLES: string[] = [];
