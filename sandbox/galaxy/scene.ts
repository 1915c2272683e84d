/** Makes up the values of a header, a line or a sub-row. */
import { BASE_DATA, MATERIALS_ON_BILLS } from './base-data.js';
import type { Field, Scene } from './fields.js';
import type { Random } from './random.js';
import type { Cells, Table } from './table.js';
import { DAY } from './values.js';

export const ORGS: number = BASE_DATA.org.records.length;

export function randomQuantity(random: Random): string {
  return `${random.between(1, 500)}.${random.pick(['0', '0', '0', '0', '5', '25', '125', '0625'])}`;
}

export function newScene(random: Random, stamp: number, withOddities = false): Scene {
  const from = random.between(0, ORGS - 1);
  const to = random.chance(0.4) ? from : random.between(0, ORGS - 1);
  const odd = (probability: number): boolean => withOddities && random.chance(probability);
  return { random, from, to, material: 0, quantity: '0.0', serial: 0, day: stamp - (stamp % DAY), odd };
}

export function sampled(fields: Field[], scene: Scene): Cells {
  return fields.map((field) => (field.derive ? undefined : (field.sample?.(scene) ?? null)));
}

export function lineCells(table: Table, scene: Scene, goods?: Pick<Scene, 'material' | 'quantity'>): Cells {
  const { random } = scene;
  goods ??= { material: random.between(0, MATERIALS_ON_BILLS - 1), quantity: randomQuantity(random) };
  return sampled(table.fields.line, { ...scene, ...goods });
}
