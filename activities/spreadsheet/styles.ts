// How cells look, and the workbook's table of their styles.
import { element, NAMESPACES, part } from './xml.js';

interface Style {
  size?: number;
  bold?: boolean;
  colour?: string;
  ground?: string;
  /** A grey box by default. */
  border?: 'none' | 'below';
  wraps?: boolean;
  horizontal?: 'center' | 'right';
  vertical?: 'bottom';
}

const verdict = (colour: string, ground: string): Style => ({
  size: 14,
  bold: true,
  colour,
  ground,
  horizontal: 'center',
});
const label = { bold: true, ground: 'E7ECF2', wraps: true };

const LOOKS = {
  plain: {},
  heading: { ...label, horizontal: 'center' },
  label,
  wrapped: { wraps: true },
  faint: { colour: '7F7F7F' },
  wrong: { bold: true, colour: '9C0006', ground: 'FFE3E3' },
  title: { size: 18, bold: true, horizontal: 'center', border: 'none' },
  note: { size: 9, colour: '595959', wraps: true, border: 'none' },
  signer: { vertical: 'bottom', horizontal: 'right', border: 'none' },
  signature: { border: 'below' },
  equal: verdict('006100', 'DFF3E0'),
  differs: verdict('9C0006', 'FFE3E3'),
  unproven: verdict('7F6000', 'FFF2CC'),
} satisfies Record<string, Style>;

export type Look = keyof typeof LOOKS;

export interface Styled {
  value: unknown;
  format?: string;
  look?: Look;
  right?: boolean;
}

export interface Styles {
  /** The number of the cell's style. */
  of(cell: Styled): number;
  xml(): string;
}

/** Lower numbers stand for Excel's own formats. */
const FIRST_FORMAT = 164;
const TEXT_FORMAT = 49;
const SIDES = ['left', 'right', 'top', 'bottom'];

const coloured = (name: string, colour?: string): string => (colour ? element(name, { rgb: `FF${colour}` }) : '');
const fontXml = (name: string, { size = 10, bold, colour }: Style): string =>
  element(
    'font',
    {},
    bold ? '<b/>' : '',
    element('sz', { val: size }),
    coloured('color', colour),
    element('name', { val: name }),
  );
const fillXml = (patternType: string, ground?: string): string =>
  element('fill', {}, element('patternFill', { patternType }, coloured('fgColor', ground)));

function borderXml(border: Style['border']): string {
  const lineOf = (side: string): string => {
    if (!border) return element(side, { style: 'thin' }, coloured('color', 'BFBFBF'));
    return element(side, border === 'below' && side === 'bottom' ? { style: 'thin' } : {});
  };
  return element('border', {}, ...SIDES.map(lineOf));
}

/** The item's place in the list, to which it is added if it is new. */
const placeIn = (list: string[], item: string): number =>
  list.includes(item) ? list.indexOf(item) : list.push(item) - 1;

export function createStyles(font: string): Styles {
  // Excel takes the first of each for a cell with no style, measures columns by that font, and keeps the second fill.
  const fonts = [fontXml('Calibri', { size: 11 })];
  const fills = [fillXml('none'), fillXml('gray125')];
  const borders = [borderXml('none')];
  const unstyled = { numFmtId: 0, fontId: 0, fillId: 0, borderId: 0 };
  const styles = [element('xf', { ...unstyled, xfId: 0 })];
  const formats: string[] = [];
  /** By format, by look, and by how a cell is aligned. A key that was made for each cell would take long. */
  const known = new Map<Styled['format'], Partial<Record<Look, number[]>>>();

  function styleXml({ format, look = 'plain', right }: Styled, shrinks: boolean): string {
    const style: Style = LOOKS[look];
    const { ground, border, wraps = false, horizontal = right ? 'right' : 'left', vertical = 'center' } = style;
    const parts = {
      numFmtId: !format ? 0 : format === '@' ? TEXT_FORMAT : FIRST_FORMAT + placeIn(formats, format),
      fontId: placeIn(fonts, fontXml(font, style)),
      fillId: ground ? placeIn(fills, fillXml('solid', ground)) : 0,
      borderId: placeIn(borders, borderXml(border)),
    };
    const applied = { applyNumberFormat: 1, applyFont: 1, applyFill: 1, applyBorder: 1, applyAlignment: 1 };
    const fit = { indent: horizontal === 'center' ? 0 : 1, wrapText: Number(wraps), shrinkToFit: Number(shrinks) };
    return element('xf', { ...parts, xfId: 0, ...applied }, element('alignment', { horizontal, vertical, ...fit }));
  }

  return {
    of(cell) {
      // A number that does not fit its column would show as ###, or without its first digits.
      const shrinks = cell.right === true || cell.value instanceof Date;
      const byLook = known.get(cell.format) ?? known.set(cell.format, {}).get(cell.format)!;
      const numbers = (byLook[cell.look ?? 'plain'] ??= []);
      return (numbers[Number(shrinks) + Number(cell.right === true)] ??= placeIn(styles, styleXml(cell, shrinks)));
    },
    xml() {
      const lists = Object.entries({
        numFmts: formats.map((formatCode, index) => element('numFmt', { numFmtId: FIRST_FORMAT + index, formatCode })),
        ...{ fonts, fills, borders, cellStyleXfs: [element('xf', unstyled)], cellXfs: styles },
        cellStyles: [element('cellStyle', { name: 'Normal', xfId: 0, builtinId: 0 })],
      }).flatMap(([name, items]) => (items.length > 0 ? element(name, { count: items.length }, ...items) : []));
      return part(element('styleSheet', { xmlns: NAMESPACES.sheet }, ...lists));
    },
  };
}
