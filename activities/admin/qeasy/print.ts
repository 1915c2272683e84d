// Drafts as a config's `strategies`, with what was not carried over in comments.
import { Document, isMap, visit } from 'yaml';
import { plainText } from '../check/draft-columns.js';
import type { Draft } from './draft.js';

export const isUsable = ({ obstacles }: Draft): boolean => obstacles.length === 0;

export const printDrafts = (drafts: Draft[]): string => `strategies:\n${drafts.map(printDraft).join('\n\n')}`;

function printDraft(draft: Draft): string {
  const { name, scheme, settings, oldTable, obstacles, notCarried, remarks } = draft;
  const list = (heading: string, items: string[]): string[] =>
    items.length > 0 ? [heading, ...items.map((item) => `- ${item}`)] : [];
  const origin = scheme.files.join(' and ') || `the columns of ${oldTable}`;
  const quoted = /^[\p{L}\p{N}_.-]+$/u.test(oldTable ?? '') ? oldTable : 'TABLE';
  const comments = [
    `From ${origin}${scheme.name ? `: ${scheme.name}` : ''}`,
    ...remarks,
    ...(oldTable && isUsable(draft)
      ? [`After its backfill, run: kdflow compare ${name} --table ${quoted}${draft.lacksKey ? ' --key COLUMNS' : ''}`]
      : []),
    ...list('Not carried over:', notCarried),
    ...list(settings ? 'Commented out, since it cannot be used yet:' : 'Not imported:', obstacles),
  ];
  const lines = settings ? yamlOf({ [name]: settings }).split('\n') : [];
  return [
    ...comments.map((comment) => `  # ${plainText(comment)}`),
    ...lines.map((line) => (isUsable(draft) ? `  ${line}` : `  # ${line}`)),
  ].join('\n');
}

/** Each column is on one line, and so is each text, whatever it holds. */
function yamlOf(value: object): string {
  const document = new Document(value, { aliasDuplicateObjects: false });
  visit(document, {
    Collection: (_, node, parents) => void (node.flow = !isMap(node) || parents.filter(isMap).length > 2),
    Scalar(_, node) {
      if (typeof node.value === 'string' && /[\p{C}\u2028\u2029]/u.test(node.value)) node.type = 'QUOTE_DOUBLE';
    },
  });
  const options = { lineWidth: 0, singleQuote: true, doubleQuotedAsJSON: true };
  return document
    .toString(options)
    .replace(/^[^'"\n]*$/gm, (line) => line.replace(/\[ | \]/g, (bracket) => bracket.trim()))
    .trimEnd();
}
