// KDFLOW_FUZZ_RUNS sets how many inputs each fuzzer tries, and KDFLOW_FUZZ_SEED which.
import fc from 'fast-check';

const numRuns = Number(process.env.KDFLOW_FUZZ_RUNS ?? 300);
const seed = Number(process.env.KDFLOW_FUZZ_SEED ?? 1);

/** A failure names the smallest input that shows it. */
export const fuzz = <T>(inputs: fc.Arbitrary<T>, check: (input: T) => unknown, examples: T[] = []) =>
  fc.assert(
    fc.property(inputs, (input) => void check(input)),
    { seed, numRuns, examples: examples.map((example): [T] => [example]) },
  );

/** For a check that cannot be run on each input by itself. */
export const samples = <T>(inputs: fc.Arbitrary<T>) => fc.sample(inputs, { seed, numRuns });

/** Text made of these pieces. */
export const textOf = (pieces: Iterable<string>, minLength = 0, maxLength = 12) =>
  fc.array(fc.constantFrom(...pieces), { minLength, maxLength, size: 'max' }).map((some) => some.join(''));

export const digits = (minLength: number, maxLength: number) => textOf('01234567890009', minLength, maxLength);

export const joined = (...parts: fc.Arbitrary<string>[]) => fc.tuple(...parts).map((some) => some.join(''));

export const maybe = (part: fc.Arbitrary<string>) => fc.oneof(fc.constant(''), part);

/** Good text with a slip or two: a piece put in, or in place of a character, or a character left out. */
export function spoilt(good: fc.Arbitrary<string>, pieces: Iterable<string>) {
  const slip = fc.tuple(fc.nat(), fc.nat(1), fc.constantFrom('', ...pieces));
  return fc.tuple(good, fc.array(slip, { minLength: 1, maxLength: 2 })).map(([text, slips]) => {
    const characters = [...text];
    for (const [at, dropped, piece] of slips) characters.splice(at % (characters.length + 1), dropped, piece);
    return characters.join('');
  });
}

export const fullWidth = (text: string) =>
  text.replace(/[!-~]/g, (character) => String.fromCharCode(character.charCodeAt(0) + 0xfee0));

/** Undefined if it throws. */
export function attempt<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}
