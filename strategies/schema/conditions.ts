// Conditions are joined with others inside brackets, so one must not be able to close them or hide what follows it.

const COMMENT_OR_END = /--|\/\*|\*\/|#|;/;

/** Checks a Kingdee filter, and gives it on one line. */
export function checkFilter(filter: string): string {
  const placeholder = /\{ ?\{[^{}]*\} ?\}/.exec(filter);
  if (placeholder) {
    throw new Error(
      `${placeholder[0]} is another tool's placeholder. Remove that condition: kdflow selects changed bills itself, by changeDates.`,
    );
  }
  const pieces = filter.split(/('[^']*')/);
  const code = pieces.filter((_, index) => index % 2 === 0).join(' ');
  const fullWidth = /[‘’“”\uFF01-\uFF5E、【】]/.exec(code);
  if (fullWidth) {
    throw new Error(`${fullWidth[0]} is a full-width character, from a Chinese keyboard. Type ' ( ) , = in ASCII.`);
  }
  if (/["`[\]]/.test(code)) throw new Error(`Put text in 'single quotes', lists in (round brackets), and keys bare.`);
  checkStructure(code);
  if (/^\s*(and|or|where)\b|\b(and|or)\s*$/i.test(filter)) {
    throw new Error('Remove the leading or trailing and, or, where: kdflow joins the conditions itself.');
  }
  return pieces.map((piece, index) => (index % 2 === 0 ? piece.replace(/\s+/g, ' ') : piece)).join('');
}

const SQL_WORDS = /^(and|or|not|in|is|null|like|between|N)$/i;

/** A Kingdee filter in MySQL's terms, where a backslash in a text is an escape. */
export function filterInMysql(
  filter: string,
  columnFor: (field: string) => string,
  refuse: (problem: string) => void,
): string {
  return filter.replace(/'[^']*'|(?<![\w.])([A-Za-z_][\w.]*)(\s*\()?/g, (piece, word?: string, bracket?: string) => {
    if (!word) return piece.replaceAll('\\', '\\\\');
    if (SQL_WORDS.test(word)) return piece;
    if (!bracket) return columnFor(word);
    refuse(`MySQL must be able to test this too, so it cannot call ${word}. Compare fields and values only.`);
    return piece;
  });
}

const MYSQL_TEXT = /'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"/gs;
const QUOTED = new RegExp(`${MYSQL_TEXT.source}|\`[^\`]*\``, 'gs');

/** Checks the MySQL condition of a view. */
export function checkViewCondition(condition: string): string {
  checkStructure(condition.replace(QUOTED, ' '));
  return condition;
}

/** The words of a view's condition that may be column names. */
export function wordsOf(condition: string): string[] {
  return condition.replace(MYSQL_TEXT, ' ').match(/[\p{L}\p{N}_$]+/gu) ?? [];
}

/** The parts of a view's condition that must all hold. One with an OR outside all brackets is a single part. */
export function termsOf(condition: string): string[] {
  const code = condition.replace(QUOTED, (quoted) => ' '.repeat(quoted.length));
  const terms: string[] = [];
  let [brackets, cases, start, inBetween] = [0, 0, 0, false];
  for (const { 0: piece, index } of code.matchAll(/[()]|\|\||[\p{L}\p{N}_$.]+/gu)) {
    const word = piece.toUpperCase();
    if (word === '(' || word === ')') brackets += word === '(' ? 1 : -1;
    else if (word === 'CASE') cases++;
    else if (word === 'END' && cases > 0) cases--;
    else if (brackets + cases > 0) continue;
    else if (['OR', 'XOR', '||'].includes(word)) return [condition];
    else if (word === 'BETWEEN') inBetween = true;
    else if (word === 'AND' && inBetween) inBetween = false;
    else if (word === 'AND') {
      terms.push(condition.slice(start, index).trim());
      start = index + piece.length;
    }
  }
  return [...terms, condition.slice(start).trim()];
}

/** SQL with its quoted texts blanked, at the same length. */
export const withoutTexts = (sql: string): string =>
  sql.replace(QUOTED, (quoted) => (quoted.startsWith('`') ? quoted : ' '.repeat(quoted.length)));

/** SQL with a space in place of each comment. */
export const withoutComments = (sql: string): string =>
  sql.replace(
    new RegExp(`(${QUOTED.source})|/\\*.*?\\*/|(?:#|--(?!\\S))[^\\n]*`, 'gs'),
    (_, quoted?: string) => quoted ?? ' ',
  );

/** `code` is a condition without its quoted texts. */
function checkStructure(code: string): void {
  if (/['"`]/.test(code)) throw new Error(`A quote is never closed. Close it, and write a quote inside text as ''.`);
  const mark = COMMENT_OR_END.exec(code);
  if (mark) throw new Error(`A condition cannot hold a comment or a semicolon. Remove the ${mark[0]}`);
  let depth = 0;
  for (const [bracket] of code.matchAll(/[()]/g)) {
    depth += bracket === '(' ? 1 : -1;
    if (depth < 0) throw new Error('A closing bracket has no opening one. Balance the brackets.');
  }
  if (depth > 0) throw new Error('An opening bracket is never closed. Balance the brackets.');
}

export function isOneOf(field: string, texts: string[]): string {
  return `${field} in (${texts.map((text) => `'${text.replaceAll("'", "''")}'`).join(', ')})`;
}
