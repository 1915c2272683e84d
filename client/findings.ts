import type { Finding } from '../activities/runtime/findings.js';
import { hanging, paragraph } from './table.js';

const MARKS: Record<Finding['level'], string> = { ok: 'ok     ', notice: 'notice ', problem: 'PROBLEM' };

export function describeFindings(heading: string, findings: Finding[]): string {
  return [
    paragraph(heading),
    ...findings.map(({ level, message }) => hanging(`  ${MARKS[level]}  `, message)),
    '',
  ].join('\n');
}
