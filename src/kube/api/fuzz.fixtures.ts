import fc from "fast-check";

/** `FUZZ_RUNS=100000 FUZZ_SEED=7` looks further. */
export const FUZZ = { seed: Number(process.env.FUZZ_SEED ?? 1), numRuns: Number(process.env.FUZZ_RUNS ?? 500) };

const AWKWARD = [
  "",
  " ",
  "\0",
  "\n",
  "\r\n",
  "\uFEFF",
  "\uD800",
  "é",
  "😀",
  "__proto__",
  "constructor",
  "..",
  "-1",
  "0",
  "1e999",
];

const piece = fc.oneof(fc.constantFrom(...AWKWARD), fc.constantFrom(..."/:=.,-+*?[]{}&!|>#%@\"'\\_0159aZ".split("")));

/** One of the examples after a few slips of the hand. Random text alone would never get past a parser's first check. */
export const textNear = (...examples: string[]) =>
  fc
    .tuple(fc.constantFrom(...examples), fc.array(fc.tuple(fc.nat(), fc.nat(3), piece), { maxLength: 3 }))
    .map(([example, edits]) =>
      edits.reduce((text, [place, cut, put]) => {
        const at = place % (text.length + 1);
        return text.slice(0, at) + put + text.slice(at + cut);
      }, example),
    );

const isParent = (value) => typeof value === "object" && value !== null;

const pathsIn = (value, path = []) =>
  isParent(value) ? Object.keys(value).flatMap((key) => [[...path, key], ...pathsIn(value[key], [...path, key])]) : [];

function edited(value, [key, ...rest], change) {
  const entries = Object.entries(value).map(([name, each]) => {
    if (name !== key) return [name, each];
    return rest.length > 0
      ? [name, edited(each, rest, change)]
      : [change.key ?? name, "value" in change ? change.value : each];
  });
  return Array.isArray(value) ? entries.map(([, each]) => each) : Object.fromEntries(entries);
}

/** The example as JSON would carry it, with one member renamed, left out, misspelt or replaced. */
export const jsonNear = (example: object) =>
  fc.constantFrom(...pathsIn(example)).chain((path) => {
    const old = path.reduce((value, key) => value[key], example);
    const value = fc.oneof(
      fc.constantFrom(undefined, null, {}, []),
      fc.jsonValue({ maxDepth: 2 }),
      typeof old === "string" ? textNear(old) : fc.integer(),
    );
    return fc
      .oneof({ arbitrary: fc.record({ value }), weight: 3 }, fc.record({ key: fc.oneof(piece, textNear(path.at(-1))) }))
      .map((change) => JSON.parse(JSON.stringify(edited(example, path, change))));
  });

/** Checks a property that returns whether the input was accepted. Both must happen, or the inputs prove little. */
export function fuzz<T>(inputs: fc.Arbitrary<T>, check: (input: T) => boolean): void {
  const outcomes = new Set<boolean>();
  fc.assert(
    fc.property(inputs, (input) => void outcomes.add(check(input))),
    FUZZ,
  );
  if (outcomes.size < 2) throw new Error(`every input was ${outcomes.has(true) ? "accepted" : "refused"}`);
}

export const nestedLists = (depth: number): string => "[".repeat(depth) + "]".repeat(depth);

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b1);
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}
