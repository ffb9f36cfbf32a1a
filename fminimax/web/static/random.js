// Random trees, as text.

import { number } from "./page.js";

const MOST_NODES = 5000; // the server's limit

const between = (low, high) => low + Math.floor(Math.random() * (high - low + 1));

// `branching` gives a number or a range for each level, and the last one serves all deeper levels.
// A node that gets no child is a leaf. Throws a RangeError that says what to change.
export function randomTree(depth, branching) {
  const ranges = branching.split(/[,x×]/).map((level) => {
    const [, low, high = low] = level.match(/^\s*(\d+)\s*(?:[-–]\s*(\d+)\s*)?$/) ?? [];
    if (Number(low) <= Number(high) && Number(high)) return [Number(low), Number(high)];
    throw new RangeError("Write a number such as 3, a range such as 2-4, or one for each level such as 3, 2, 2.");
  });
  let nodes = 1;
  const grown = (level) => {
    const [low, high] = ranges[level] ?? ranges.at(-1);
    const length = level < depth ? between(level ? low : Math.max(low, 1), high) : 0;
    nodes += length;
    if (nodes > MOST_NODES) throw new RangeError(`That gives more than ${number(MOST_NODES)} nodes. Lower the depth or the branching.`);
    return length ? `[${Array.from({ length }, () => grown(level + 1)).join(", ")}]` : between(-9, 19);
  };
  return grown(0);
}
