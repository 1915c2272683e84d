// The .xlsx format, as far as kdflow uses it: XML parts in a zip, written no faster than the destination takes them.
// The libraries that are still kept hold a workbook in memory, stream only one plain sheet, or need a newer Node.
import { addAbortSignal, Readable, type Writable } from 'node:stream';
import { finished, pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { Cell } from './cells.js';
import { createStyles } from './styles.js';
import { element, escaped, NAMESPACES, part } from './xml.js';

export interface Row {
  cells: Cell[];
  /** In points. */
  height: number;
  /** The cells from this one on are shown as one. */
  mergedFrom?: number;
}

export interface Xlsx {
  /** Upright on paper, with no grid. */
  addPage(name: string, widths: number[], rows: Row[]): void;
  /** Its first row is a heading, which has filters, stays in view and is printed on each page. */
  addList(name: string, widths: number[], rows: AsyncIterable<Row>): Promise<void>;
}

const A4 = 9;
const MARGINS = { left: 0.6, right: 0.6, top: 0.6, bottom: 0.7, header: 0.3, footer: 0.35 };
const DAY = 86_400_000;
/** The number of 1 January 1970 among Excel's days. */
const UNIX_EPOCH = 25_569;
const CHUNK = 65_536;
const COMPRESSION = { compressionLevel: 4 };
const PROPERTIES = 'docProps/core.xml';
const CONTENT_TYPE = 'application/vnd.openxmlformats-';

const columnName = (index: number): string =>
  (index < 26 ? '' : columnName(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

/** `footer` is in Excel's codes. Ends `out`, or destroys it on a failure. */
export async function writeXlsx(
  out: Writable,
  { font, footer }: { font: string; footer: string },
  fill: (file: Xlsx) => Promise<void>,
): Promise<void> {
  const zip = new ZipFile();
  const bytes = zip.outputStream as Readable;
  const delivered = pipeline(bytes, out);
  const failed = new AbortController();
  delivered.catch((error: unknown) => failed.abort(error));
  const styles = createStyles(font);
  const sheets: Sheet[] = [];
  const pathOf = (sheet: Sheet): string => `xl/worksheets/sheet${sheets.push(sheet)}.xml`;
  const addPart = (path: string, xml: string): void => zip.addBuffer(Buffer.from(xml), path, COMPRESSION);

  function rowXml({ cells, height }: Row, number: number): string {
    const xml = cells.map((cell, column) => cellXml(`r="${columnName(column)}${number}" s="${styles.of(cell)}"`, cell));
    return `<row r="${number}" ht="${height}" customHeight="1">${xml.join('')}</row>`;
  }

  async function* listXml(widths: number[], rows: AsyncIterable<Row>): AsyncGenerator<string> {
    const frozen = element('pane', { ySplit: 1, topLeftCell: 'A2', activePane: 'bottomLeft', state: 'frozen' });
    let [xml, count] = [sheetStart(widths, element('sheetView', { workbookViewId: 0 }, frozen)), 0];
    for await (const row of rows) {
      xml += rowXml(row, ++count);
      if (xml.length < CHUNK) continue;
      yield xml;
      xml = '';
    }
    const filter = element('autoFilter', { ref: `A1:${columnName(widths.length - 1)}${count}` });
    yield xml + sheetEnd(filter, 'landscape', footer);
  }

  const file: Xlsx = {
    addPage(name, widths, rows) {
      const merges = rows.flatMap(({ cells, mergedFrom }, index) => {
        if (mergedFrom === undefined) return [];
        const ref = [mergedFrom, cells.length - 1].map((column) => `${columnName(column)}${index + 1}`).join(':');
        return element('mergeCell', { ref });
      });
      const merged = merges.length > 0 ? element('mergeCells', {}, ...merges) : '';
      addPart(
        pathOf({ name, hasHeading: false }),
        sheetStart(widths, element('sheetView', { showGridLines: 0, workbookViewId: 0 })) +
          rows.map((row, index) => rowXml(row, index + 1)).join('') +
          sheetEnd(merged + element('printOptions', { horizontalCentered: 1 }), 'portrait', footer),
      );
    },
    addList(name, widths, rows) {
      const xml = addAbortSignal(failed.signal, Readable.from(listXml(widths, rows), { objectMode: false }));
      zip.addReadStream(xml, pathOf({ name, hasHeading: true }), COMPRESSION);
      return finished(xml);
    },
  };

  try {
    await fill(file);
    for (const [path, xml] of Object.entries({ 'xl/styles.xml': styles.xml(), ...indexParts(sheets) }))
      addPart(path, xml);
    zip.end();
    await delivered;
  } catch (error) {
    // Whoever reads it must not take half of a workbook for the whole.
    bytes.destroy(error as Error);
    throw failed.signal.aborted ? failed.signal.reason : error;
  }
}

/** A text is written in place: a table of shared texts would have to wait in memory. */
function cellXml(attributes: string, { value }: Cell): string {
  if (value === null) return `<c ${attributes}/>`;
  if (typeof value === 'string')
    return `<c ${attributes} t="inlineStr"><is><t xml:space="preserve">${escaped(value)}</t></is></c>`;
  return `<c ${attributes}><v>${value instanceof Date ? UNIX_EPOCH + value.getTime() / DAY : value}</v></c>`;
}

// Excel refuses a sheet whose elements are in another order than these two give them.
function sheetStart(widths: number[], view: string): string {
  const columns = widths.map((width, index) =>
    element('col', { min: index + 1, max: index + 1, width, customWidth: 1 }),
  );
  return part(
    `<worksheet xmlns="${NAMESPACES.sheet}">`,
    element('sheetPr', {}, element('pageSetUpPr', { fitToPage: 1 })),
    element('sheetViews', {}, view),
    element('cols', {}, ...columns),
    '<sheetData>',
  );
}

function sheetEnd(own: string, orientation: string, footer: string): string {
  const paper = element('pageSetup', { paperSize: A4, orientation, fitToWidth: 1, fitToHeight: 0 });
  const foot = element('headerFooter', {}, element('oddFooter', {}, escaped(footer)));
  return `</sheetData>${own}${element('pageMargins', MARGINS)}${paper}${foot}</worksheet>`;
}

interface Sheet {
  name: string;
  hasHeading: boolean;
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
  const headings = sheets.flatMap(({ name, hasHeading }, localSheetId) => {
    const firstRow = escaped(`'${name.replaceAll("'", "''")}'!$1:$1`);
    return hasHeading ? element('definedName', { name: '_xlnm.Print_Titles', localSheetId }, firstRow) : [];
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
