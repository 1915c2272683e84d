// The XML of a workbook's parts.

export const NAMESPACES = {
  sheet: 'http://schemas.openxmlformats.org/spreadsheetml/2006/main',
  relation: 'http://schemas.openxmlformats.org/officeDocument/2006/relationships',
  dublinCore: 'http://purl.org/dc/elements/1.1/',
  package: 'http://schemas.openxmlformats.org/package/2006',
};

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export const escaped = (text: string): string =>
  /[&<>"]/.test(text) ? text.replace(/[&<>"]/g, (character) => ENTITIES[character]!) : text;

/** `children` are XML already. */
export function element(name: string, attributes: Record<string, string | number> = {}, ...children: string[]): string {
  const listed = Object.entries(attributes).map(([key, value]) => ` ${key}="${escaped(String(value))}"`);
  return `<${name}${listed.join('')}>${children.join('')}</${name}>`;
}

export const part = (...xml: string[]): string =>
  `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n${xml.join('')}`;
