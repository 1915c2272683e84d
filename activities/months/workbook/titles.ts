// What a workbook calls its proofs, and the strategies that have none.
import type { Config } from '../../../strategies/model.js';
import { skipped } from '../../contract/catalogue/proofs.js';
import type { Text } from '../../contract/catalogue/text.js';
import { titleOf, titleOfSource } from '../../display/titles.js';
import { isProvable } from '../jobs/input.js';
import type { Proof } from '../store/model.js';

export const titleOfProof = ({ title, source }: Proof): string | undefined => title ?? titleOfSource(source);

export interface Unproved {
  strategy: string;
  title?: string;
  why: Text;
}

export const skippedStrategies = ({ strategies }: Config): Unproved[] =>
  Object.values(strategies)
    .filter((strategy): boolean => !isProvable(strategy))
    .map((strategy) => ({ strategy: strategy.name, title: titleOf(strategy), why: skipped[strategy.kind] }));
