// The .xlsx format, as far as kdflow uses it: XML parts in a zip, written no faster than the destination takes them.
// Of the libraries that are still kept, write-excel-file and excel-builder-vanilla hold the whole workbook in memory, and
// those that stream (excelts, devextreme-exceljs-fork) need Node 22.
import { addAbortSignal, Readable, type Writable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { Written } from './cells.js';
import { columnName, RowBytes } from './row-bytes.js';
import { createStyles } from './styles.js';
import { element, escaped, NAMESPACES, part } from './xml.js';

export interface Row {
  cells: Written[];
  /** In points. */
  height: number;
  /** The cells from this one on are shown as one. */
  mergedFrom?: number;
}

export interface Sheet {
  name: string;
  widths: number[];
  /**
   * A list's first row is a heading, which has filters, stays in view and is printed on each page. Any other sheet is
   * upright on paper, with no grid.
   */
  isList: boolean;
}

export type AddSheet = (sheet: Sheet, rows: Iterable<Row> | AsyncIterable<Row>) => Promise<void>;

const A4 = 9;
const MARGINS = { left: 0.6, right: 0.6, top: 0.6, bottom: 0.7, header: 0.3, footer: 0.35 };
/** A higher level takes twice as long, and saves a twentieth. */
const COMPRESSION = { compressionLevel: 2 };
const PROPERTIES = 'docProps/core.xml';
const CONTENT_TYPE = 'application/vnd.openxmlformats-';

/** `footer` is in Excel's codes. Ends `out`, or destroys it on a failure. */
export async function writeXlsx(
  out: Writable,
  { font, footer }: { font: string; footer: string },
  fill: (add: AddSheet) => Promise<void>,
): Promise<void> {
  const zip = new ZipFile();
  const bytes = zip.outputStream as Readable;
  const delivered = pipeline(bytes, out);
  const failed = new AbortController();
  delivered.catch((error: unknown) => failed.abort(error));
  const styles = createStyles(font);
  const sheets: Sheet[] = [];

  async function* sheetXml(sheet: Sheet, rows: Iterable<Row> | AsyncIterable<Row>): AsyncGenerator<string | Buffer> {
    const [merged, bytes]: [string[], RowBytes] = [[], new RowBytes(styles)];
    let count = 0;
    yield sheetStart(sheet);
    for await (const { cells, height, mergedFrom } of rows) {
      bytes.add(++count, height, cells);
      if (mergedFrom !== undefined)
        merged.push(`${columnName(mergedFrom)}${count}:${columnName(cells.length - 1)}${count}`);
      if (bytes.isFull) yield bytes.take();
    }
    yield Buffer.concat([bytes.take(), Buffer.from(sheetEnd(sheet, count, merged, footer))]);
  }

  try {
    await fill((sheet, rows) => {
      const xml = addAbortSignal(failed.signal, Readable.from(sheetXml(sheet, rows), { objectMode: false }));
      zip.addReadStream(xml, `xl/worksheets/sheet${sheets.push(sheet)}.xml`, COMPRESSION);
      return finished(xml);
    });
    for (const [path, xml] of Object.entries({ 'xl/styles.xml': styles.xml(), ...indexParts(sheets) }))
      zip.addBuffer(Buffer.from(xml), path, COMPRESSION);
    zip.end();
    await delivered;
  } catch (error) {
    // Whoever reads it must not take half of a workbook for the whole.
    bytes.destroy(error as Error);
    throw failed.signal.aborted ? failed.signal.reason : error;
  }
}

// Excel refuses a sheet whose elements are in another order than these two give them.
function sheetStart({ widths, isList }: Sheet): string {
  const frozen = element('pane', { ySplit: 1, topLeftCell: 'A2', activePane: 'bottomLeft', state: 'frozen' });
  const view = element('sheetView', { showGridLines: Number(isList), workbookViewId: 0 }, isList ? frozen : '');
  const columns = widths.map((width, at) => element('col', { min: at + 1, max: at + 1, width, customWidth: 1 }));
  return part(
    `<worksheet xmlns="${NAMESPACES.sheet}">`,
    element('sheetPr', {}, element('pageSetUpPr', { fitToPage: 1 })),
    element('sheetViews', {}, view),
    element('cols', {}, ...columns),
    '<sheetData>',
  );
}

function sheetEnd({ widths, isList }: Sheet, rows: number, merged: string[], footer: string): string {
  const orientation = isList ? 'landscape' : 'portrait';
  const elements = [
    isList && element('autoFilter', { ref: `A1:${columnName(widths.length - 1)}${rows}` }),
    merged.length > 0 && element('mergeCells', {}, ...merged.map((ref) => element('mergeCell', { ref }))),
    !isList && element('printOptions', { horizontalCentered: 1 }),
    element('pageMargins', MARGINS),
    element('pageSetup', { paperSize: A4, orientation, fitToWidth: 1, fitToHeight: 0 }),
    element('headerFooter', {}, element('oddFooter', {}, escaped(footer))),
  ];
  return `</sheetData>${elements.filter(Boolean).join('')}</worksheet>`;
}

/** The parts that say what the others are, by their paths. */
function indexParts(sheets: Sheet[]): Record<string, string> {
  const inWorkbook = [
    ...sheets.map((_, index) => ({ type: 'worksheet', path: `worksheets/sheet${index + 1}.xml` })),
    { type: 'styles', path: 'styles.xml' },
  ];
  const relations = (targets: { type: string; path: string; family?: string }[]): string => {
    const each = targets.map(({ type, path, family = NAMESPACES.relation }, index) =>
      element('Relationship', { Id: `rId${index + 1}`, Type: `${family}/${type}`, Target: path }),
    );
    return part(element('Relationships', { xmlns: `${NAMESPACES.package}/relationships` }, ...each));
  };
  const types = [...inWorkbook, { type: 'sheet.main', path: 'workbook.xml' }].map(({ type, path }) =>
    element('Override', {
      PartName: `/xl/${path}`,
      ContentType: `${CONTENT_TYPE}officedocument.spreadsheetml.${type}+xml`,
    }),
  );
  const names = sheets.map(({ name }, index) =>
    element('sheet', { name, sheetId: index + 1, 'r:id': `rId${index + 1}` }),
  );
  const headings = sheets.flatMap(({ name, isList }, localSheetId) => {
    const firstRow = escaped(`'${name.replaceAll("'", "''")}'!$1:$1`);
    return isList ? element('definedName', { name: '_xlnm.Print_Titles', localSheetId }, firstRow) : [];
  });
  return {
    'xl/workbook.xml': part(
      element(
        'workbook',
        { xmlns: NAMESPACES.sheet, 'xmlns:r': NAMESPACES.relation },
        element('bookViews', {}, element('workbookView')),
        element('sheets', {}, ...names),
        headings.length > 0 ? element('definedNames', {}, ...headings) : '',
      ),
    ),
    'xl/_rels/workbook.xml.rels': relations(inWorkbook),
    '_rels/.rels': relations([
      { type: 'officeDocument', path: 'xl/workbook.xml' },
      { type: 'core-properties', path: PROPERTIES, family: `${NAMESPACES.package}/relationships/metadata` },
    ]),
    [PROPERTIES]: part(
      element(
        'cp:coreProperties',
        { 'xmlns:cp': `${NAMESPACES.package}/metadata/core-properties`, 'xmlns:dc': NAMESPACES.dublinCore },
        element('dc:creator', {}, 'kdflow'),
      ),
    ),
    '[Content_Types].xml': part(
      element(
        'Types',
        { xmlns: `${NAMESPACES.package}/content-types` },
        element('Default', { Extension: 'rels', ContentType: `${CONTENT_TYPE}package.relationships+xml` }),
        element('Default', { Extension: 'xml', ContentType: 'application/xml' }),
        element('Override', { PartName: `/${PROPERTIES}`, ContentType: `${CONTENT_TYPE}package.core-properties+xml` }),
        ...types,
      ),
    ),
  };
}
