// Pairs the steps of two sessions, so that the same step is on the same line.

// Beyond this many comparisons, what lies between the common start and end is paired in order.
const MAX_ALIGNED = 4_000_000;

// Clicks on pixels that are no further apart count as one place.
const NEAR_PIXELS = 16;

// Two runs of one task often differ in the host that they were served from, and in their temporary files' random names.
const INCIDENTAL = /https?:\/\/[^/\s]+|(?<=\/tmp\/[\w.-]{0,20})[a-z\d]{20,}/gi;

// What a step is compared by.
function likenessOf(step) {
  const words = subjectOf(step).replace(INCIDENTAL, "");
  const hit = /click$|^move$/.test(step.action) && step.hits?.[0];
  return { verb: `${step.kind} ${step.action}`, words, hit };
}

// A model seldom aims at the same pixel twice, and the element at a pixel may not be known.
function isSamePlace(first, second) {
  if (!first?.point || !second?.point || (first.name && second.name)) return false;
  const holds = ({ bounds: box }, { x, y }) =>
    box && x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height;
  const distance = Math.hypot(first.point.x - second.point.x, first.point.y - second.point.y);
  return distance <= NEAR_PIXELS || holds(first, second.point) || holds(second, first.point);
}

const isAlike = (first, second) =>
  first.verb === second.verb && (first.words === second.words || isSamePlace(first.hit, second.hit));

// The places [i, j] of a longest common subsequence.
function commonPlaces(first, second) {
  const shorter = Math.min(first.length, second.length);
  let head = 0;
  while (head < shorter && isAlike(first[head], second[head])) head += 1;
  let tail = 0;
  while (head + tail < shorter && isAlike(first.at(-1 - tail), second.at(-1 - tail))) tail += 1;
  const [rows, columns] = [first.length - head - tail, second.length - head - tail];
  const places = Array.from({ length: head }, (_, index) => [index, index]);
  if (rows * columns <= MAX_ALIGNED) {
    const lengths = new Uint16Array((rows + 1) * (columns + 1));
    const at = (i, j) => i * (columns + 1) + j;
    const isSame = (i, j) => isAlike(first[head + i], second[head + j]);
    for (let i = rows - 1; i >= 0; i -= 1)
      for (let j = columns - 1; j >= 0; j -= 1)
        lengths[at(i, j)] = isSame(i, j)
          ? lengths[at(i + 1, j + 1)] + 1
          : Math.max(lengths[at(i + 1, j)], lengths[at(i, j + 1)]);
    for (let [i, j] = [0, 0]; i < rows && j < columns; ) {
      if (isSame(i, j)) places.push([head + i++, head + j++]);
      else if (lengths[at(i + 1, j)] >= lengths[at(i, j + 1)]) i += 1;
      else j += 1;
    }
  }
  for (let back = tail; back > 0; back -= 1) places.push([first.length - back, second.length - back]);
  return places;
}

const onlyLooks = (step) => step.kind === "action" && !isAct(step) && !isFailure(step) && !step.tally.errors;

// What a read, a script or a command gave, where the journal holds it.
const answerOf = ({ action, result, text }) =>
  plainText(action === "read_text" ? text : action === "evaluate" ? result?.value : result?.stdout);

// In words, or null. That one session looked at the screen once more is no difference.
function differenceOf(first, second) {
  if (!first || !second) return onlyLooks(first ?? second) ? null : `only in the ${first ? "first" : "second"}`;
  if (!isAlike(likenessOf(first), likenessOf(second))) return "another step";
  if (first.status !== second.status || first.error?.code !== second.error?.code) return "another result";
  if (Boolean(first.tally.errors) !== Boolean(second.tally.errors)) return "errors in one";
  return !first.isPartial && !second.isPartial && answerOf(first) !== answerOf(second) ? "another answer" : null;
}

// Pairs what neither session shares in order, leaving looks on lines of their own.
function pairedGap(first, second) {
  const pairs = [];
  for (let [i, j] = [0, 0]; i < first.length || j < second.length; ) {
    if (first[i] && onlyLooks(first[i])) pairs.push([first[i++], undefined]);
    else if (second[j] && onlyLooks(second[j])) pairs.push([undefined, second[j++]]);
    else pairs.push([first[i++], second[j++]]);
  }
  return pairs;
}

// Each line is {index, steps, difference}, and may lack one of its two steps. Thoughts are shown with their acts, and
// a batch by its steps.
function aligned(journals) {
  const [first, second] = journals.map((journal) =>
    journal.steps.filter((step, place) => {
      if (isNote(step)) return isVerdict(step) && !journal.repeatedBy(step);
      return journal.steps[place + 1]?.parent !== step.id;
    }),
  );
  const pairs = [];
  let [i, j] = [0, 0];
  for (const [nextI, nextJ] of commonPlaces(first.map(likenessOf), second.map(likenessOf))) {
    pairs.push(pairedGap(first.slice(i, nextI), second.slice(j, nextJ)), [[first[nextI], second[nextJ]]]);
    [i, j] = [nextI + 1, nextJ + 1];
  }
  pairs.push(pairedGap(first.slice(i), second.slice(j)));
  return pairs.flat().map((steps, index) => ({ index, steps, difference: differenceOf(...steps) }));
}
