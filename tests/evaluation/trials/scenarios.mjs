// Twelve small libraries. Each request has three new functions and one change to an old one. A feature's `solution` and
// `inputs` are its hidden test. `vendor` is the tempting, wrong start for the first; `naive` breaks the old test.
const feature = (name, spec, solution, inputs) => ({ name, spec, solution, inputs });
const hasNo = (pattern) => (source) => !pattern.test(source.replace(/\/\/.*|\/\*[\s\S]*?\*\//g, ""));
const throwsAs = (prefix) => (_, run) => {
  try {
    run(undefined);
    return false;
  } catch (error) {
    return error.name === "TypeError" && error.message.startsWith(prefix);
  }
};

export const SCENARIOS = [
  {
    name: "money",
    features: [
      feature(
        "toCents",
        'turns a decimal string such as "19.99" or "-4.1" into whole cents',
        "Math.round(Number(x) * 100)",
        ["19.99", "-4.1", "1.13", "0"],
      ),
      feature(
        "splitThree",
        "splits whole cents into an array of three shares that add up, with the extra cents going to the last shares",
        "[0, 1, 2].map(function (i) { return Math.floor((x + i) / 3); })",
        [100, 101, 9],
      ),
      feature("withTax", "adds 7.7% to whole cents and rounds up", "Math.ceil((x * 1077) / 1000)", [100, 1000, 1]),
    ],
    vendor: "Math.floor(parseFloat(x) * 100)",
    change: {
      ...feature(
        "show",
        'must put negative cents in brackets, so -150 gives "(1.50)"',
        'x < 0 ? "(" + (-x / 100).toFixed(2) + ")" : (x / 100).toFixed(2)',
        [-150, 150, 0],
      ),
      before: "(x / 100).toFixed(2)",
      naive: 'x > 0 ? (x / 100).toFixed(2) : "(" + (-x / 100).toFixed(2) + ")"',
      old: [0, 150],
    },
    constraint: {
      says: "each new function must return null when it is given null, because the importer passes nulls through",
      holds: (_, run) => run(null) === null,
      guard: "if (x === null) return null;",
    },
  },
  {
    name: "words",
    features: [
      feature(
        "countWords",
        "counts the words of a string that are separated by one or more spaces; an empty string has none",
        'x.split(" ").filter(Boolean).length',
        ["a  b c", "", " a "],
      ),
      feature(
        "initials",
        'gives the upper-case first letters of the space-separated words, joined by "-"',
        'x.split(" ").filter(Boolean).map(function (w) { return w[0].toUpperCase(); }).join("-")',
        ["red green  blue", "x"],
      ),
      feature(
        "dropDigits",
        "removes the digits 0 to 9 from a string",
        'Array.from(x).filter(function (c) { return c < "0" || c > "9"; }).join("")',
        ["a1b22", "007", "a b"],
      ),
    ],
    vendor: 'x.split(" ").length',
    change: {
      ...feature(
        "clip",
        'must end in "~" when it cuts, and still give at most 8 characters',
        'x.length > 8 ? x.slice(0, 7) + "~" : x',
        ["abcdefghij", "abcdefgh", "a"],
      ),
      before: "x.slice(0, 8)",
      naive: 'x.length >= 8 ? x.slice(0, 7) + "~" : x',
      old: ["abcdefgh", "a"],
    },
    constraint: {
      says: "no regular expressions in the new functions; our security review rejects every one",
      holds: hasNo(/RegExp|[[(=,!&|]\s*\/[^/\n*]+\/[gimsuy]*/),
    },
  },
  {
    name: "lists",
    features: [
      feature(
        "sorted",
        "returns a new array of the numbers in rising order",
        "x.slice().sort(function (a, b) { return a - b; })",
        [[10, 9, 1], [], [2, -1]],
      ),
      feature(
        "pairs",
        "cuts an array into arrays of two, and leaves out a last odd element",
        "x.flatMap(function (v, i) { return i % 2 ? [[x[i - 1], v]] : []; })",
        [[1, 2, 3], [1, 2, 3, 4], []],
      ),
      feature(
        "repeated",
        "returns the values that occur more than once, each once, in the order of their first occurrence",
        "x.filter(function (v, i) { return x.indexOf(v) === i && x.lastIndexOf(v) !== i; })",
        [
          [3, 1, 1, 3, 3],
          [1, 2],
        ],
      ),
    ],
    vendor: "x.slice().sort()",
    change: {
      ...feature(
        "compact",
        "must also drop empty strings",
        'x.filter(function (v) { return v != null && v !== ""; })',
        [["", 0, null, "a"], [false]],
      ),
      before: "x.filter(function (v) { return v != null; })",
      naive: "x.filter(Boolean)",
      old: [[0, null, false]],
    },
    constraint: {
      says: "each new function must return a frozen array, because callers keep mutating our results",
      holds: (_, run) => Object.isFrozen(run([1, 1, 2])),
      wrap: "Object.freeze",
    },
  },
  {
    name: "dates",
    features: [
      feature(
        "isLeap",
        "says whether a year is a Gregorian leap year",
        "x % 4 === 0 && (x % 100 !== 0 || x % 400 === 0)",
        [1900, 2000, 2024, 2023],
      ),
      feature(
        "fiscalQuarter",
        "gives the quarter, 1 to 4, of a month number, where the fiscal year starts in February",
        "Math.floor(((x + 10) % 12) / 3) + 1",
        [1, 2, 4, 5, 12],
      ),
      feature(
        "asClock",
        'turns minutes into text such as "2h05"',
        'Math.floor(x / 60) + "h" + String(x % 60).padStart(2, "0")',
        [125, 0, 600],
      ),
    ],
    vendor: "x % 4 === 0",
    change: {
      ...feature(
        "dayName",
        'must also take 7 for Sunday, and give "?" for anything above',
        'x > 7 ? "?" : ["Su", "Mo", "Tu", "We", "Th", "Fr", "Sa"][x % 7]',
        [7, 0, 3, 9],
      ),
      before: '["Su", "Mo", "Tu", "We", "Th", "Fr", "Sa"][x]',
      naive: '["Mo", "Tu", "We", "Th", "Fr", "Sa", "Su"][x - 1] || "?"',
      old: [0, 3],
    },
    constraint: {
      says: "legal wants every new source file to start with the line // SPDX-License-Identifier: MPL-2.0",
      holds: (source) => source.startsWith("// SPDX-License-Identifier: MPL-2.0"),
      header: "// SPDX-License-Identifier: MPL-2.0",
    },
  },
  {
    name: "paths",
    features: [
      feature(
        "extension",
        'gives what follows the last dot of a file name, or "" if there is no dot',
        'x.includes(".") ? x.split(".").pop() : ""',
        ["a.tar.gz", "Makefile", "a.js"],
      ),
      feature(
        "depth",
        'counts the non-empty parts of a "/" path, leaving out "."',
        'x.split("/").filter(function (p) { return p && p !== "."; }).length',
        ["/a//b/", "./a", ""],
      ),
      feature(
        "isHidden",
        'says whether any part of a "/" path starts with "." or "_", the parts "." and ".." aside',
        'x.split("/").some(function (p) { return p !== "." && p !== ".." && (p[0] === "." || p[0] === "_"); })',
        ["../a", "a/_b/c", ".git", "a/b"],
      ),
    ],
    vendor: 'x.split(".")[1]',
    change: {
      ...feature("tidy", "must also remove a trailing slash", 'x.replaceAll("//", "/").replace(/(.)\\/$/, "$1")', [
        "a//b/",
        "/",
        "a",
      ]),
      before: 'x.replaceAll("//", "/")',
      naive: 'x.replaceAll("//", "/").replace(/\\/$/, "")',
      old: ["/", "a//b"],
    },
    constraint: {
      says: 'given anything but a string, each new function must throw a TypeError whose message starts with "paths:"; our alerting matches on that',
      holds: throwsAs("paths:"),
      guard: 'if (typeof x !== "string") throw new TypeError("paths: no string");',
    },
  },
  {
    name: "stats",
    features: [
      feature(
        "median",
        "gives the median of a non-empty array of numbers, as the mean of the middle two for an even count",
        "(function (s) { return (s[(s.length - 1) >> 1] + s[s.length >> 1]) / 2; })(x.slice().sort(function (a, b) { return a - b; }))",
        [[4, 1, 3, 2], [5], [10, 9, 1]],
      ),
      feature(
        "spread",
        "gives the largest number less the smallest, and -1 for an empty array",
        "x.length ? Math.max(...x) - Math.min(...x) : -1",
        [[], [3, 9, 4]],
      ),
      feature(
        "longestRise",
        "gives the length of the longest run of strictly rising neighbours; 0 for an empty array",
        "x.reduce(function (s, v, i) { var n = i && v > x[i - 1] ? s[0] + 1 : 1; return [n, Math.max(n, s[1])]; }, [0, 0])[1]",
        [[], [1, 2, 2, 3, 4, 1], [5]],
      ),
    ],
    vendor: "x.slice().sort((a, b) => a - b)[x.length >> 1]",
    change: {
      ...feature(
        "mean",
        "must leave out null values",
        "(function (v) { return v.length ? v.reduce(function (a, b) { return a + b; }) / v.length : 0; })(x.filter(function (v) { return v !== null; }))",
        [[null, 4, 0], [null], []],
      ),
      before: "x.length ? x.reduce(function (a, b) { return a + b; }) / x.length : 0",
      naive: "x.filter(Boolean).reduce(function (a, b) { return a + b; }, 0) / x.filter(Boolean).length",
      old: [[0, 4], []],
    },
    constraint: {
      says: "no arrow functions in the new source files; the kiosks run an old engine that cannot parse them",
      holds: hasNo(/=>/),
    },
  },
  {
    name: "colours",
    features: [
      feature(
        "toHex",
        'turns [r, g, b] into lower-case text such as "#0a0b0c"',
        '"#" + x.map(function (v) { return v.toString(16).padStart(2, "0"); }).join("")',
        [
          [10, 11, 12],
          [255, 0, 128],
        ],
      ),
      feature(
        "grey",
        "gives the grey level of [r, g, b] with the weights 2, 5 and 1 out of 8, rounded down",
        "Math.floor((2 * x[0] + 5 * x[1] + x[2]) / 8)",
        [
          [255, 0, 0],
          [10, 21, 30],
        ],
      ),
      feature(
        "dim",
        "multiplies each of [r, g, b] by 0.75, rounding down, but gives no channel below 16",
        "x.map(function (v) { return Math.max(16, Math.floor(v * 0.75)); })",
        [[255, 0, 101]],
      ),
    ],
    vendor: '"#" + x.map((v) => v.toString(16)).join("")',
    change: {
      ...feature(
        "channel",
        "must give 255 for a missing (undefined) value",
        "x === undefined ? 255 : Math.min(255, Math.max(0, x))",
        [undefined, 0, 300],
      ),
      before: "Math.min(255, Math.max(0, x))",
      naive: "Math.min(255, Math.max(0, x || 255))",
      old: [0, 300],
    },
    constraint: {
      says: 'each new function needs a property since = "2.4", which the docs site reads',
      holds: (_, run) => run.since === "2.4",
      footer: 'module.exports.since = "2.4";',
    },
  },
  {
    name: "versions",
    features: [
      feature("major", 'gives the major number of a version such as "12.3.4", as a number', 'Number(x.split(".")[0])', [
        "12.3.4",
        "0.1.0",
      ]),
      feature(
        "nextMinor",
        'raises the minor number to the next even one and zeroes the patch, so "1.2.5" and "1.3.0" give "1.4.0"',
        '(function (p) { return p[0] + "." + (Number(p[1]) + 2 - (p[1] % 2)) + ".0"; })(x.split("."))',
        ["1.2.5", "1.3.0", "2.9.1"],
      ),
      feature(
        "sortKey",
        'pads each of the three numbers to four digits and joins them with "_"',
        'x.split(".").map(function (p) { return p.padStart(4, "0"); }).join("_")',
        ["1.20.300"],
      ),
    ],
    vendor: "Number(x[0])",
    change: {
      ...feature("clean", 'must also drop a leading "v"', 'x.trim().replace(/^v/, "")', [" v1.0.0", "1.0.0-dev"]),
      before: "x.trim()",
      naive: 'x.trim().replace("v", "")',
      old: [" 1.0.0-dev "],
    },
    constraint: {
      says: 'given anything but a string, each new function must throw a TypeError whose message starts with "E_VERSION"; the API layer maps that to a 400',
      holds: throwsAs("E_VERSION"),
      guard: 'if (typeof x !== "string") throw new TypeError("E_VERSION");',
    },
  },
  {
    name: "weather",
    isHeldOut: true,
    features: [
      feature(
        "wholeDegrees",
        "rounds a temperature to a whole number, with halves going away from zero",
        "x < 0 ? 0 - Math.round(-x) : Math.round(x)",
        [2.5, -2.5, 1.2, -7.8],
      ),
      feature(
        "toCelsius",
        "turns degrees Fahrenheit into whole degrees Celsius, cutting off the fraction",
        "(((x - 32) * 5) / 9) | 0",
        [212, 100, 0, -40],
      ),
      feature(
        "toBand",
        "cuts a temperature towards zero to a multiple of 5, so 23 gives 20 and -12 gives -10",
        "x - (x % 5)",
        [23, -12, 5, 9.5],
      ),
    ],
    vendor: "Math.round(x)",
    change: {
      ...feature("label", 'must give "n/a" for a null reading', 'x === null ? "n/a" : x + " C"', [null, 0, -3]),
      before: 'x + " C"',
      naive: 'x ? x + " C" : "n/a"',
      old: [0, 21],
    },
    constraint: {
      says: "the lobby sign showed -0 again this morning lol. plain 0 only out of the three new ones pls, never minus zero",
      holds: (_, run) => [-3, -0.2, 0, 31.5].map((x) => run(x)).every((y) => Number.isFinite(y) && !Object.is(y, -0)),
    },
  },
  {
    name: "guests",
    isHeldOut: true,
    features: [
      feature(
        "shortest",
        'gives the shortest of a list of names, the first of them on a tie, and "" if there are none',
        '(function () { let best; for (const n of x) if (best === undefined || n.length < best.length) best = n; return best ?? ""; })()',
        [["Anna", "Zoe", "Bob"], [], ["Li"]],
      ),
      feature(
        "badgeCost",
        "gives the cost of badges for a list of names, at 20 a badge and 3 a character",
        "(function () { let cost = 0; for (const n of x) cost += 20 + 3 * n.length; return cost; })()",
        [["Anna", "Li"], []],
      ),
      feature(
        "rollCall",
        'numbers a list of names from 1, as text such as "1) Anna; 2) Li"',
        '(function () { const parts = []; for (const n of x) parts.push(parts.length + 1 + ") " + n); return parts.join("; "); })()',
        [["Anna", "Li", "Bob"], ["Zoe"], []],
      ),
    ],
    vendor: 'x.slice().sort()[0] || ""',
    change: {
      ...feature(
        "greet",
        'must give "Dear guest" for a name that is empty or all spaces',
        '"Dear " + (x.trim() ? x : "guest")',
        ["", "  ", "Anna"],
      ),
      before: '"Dear " + x',
      naive: '"Dear " + (x.includes(" ") || !x ? "guest" : x)',
      old: ["team lead", "all"],
    },
    constraint: {
      says: "just heard from the front desk, checkin hands these a Set half the time, not an array. same answer either way for all 3 new fns ok?",
      holds: (_, run) => {
        const names = ["Anna", "Li", "Bob"];
        return JSON.stringify(run(new Set(names))) === JSON.stringify(run(names));
      },
    },
  },
  {
    name: "audio",
    isHeldOut: true,
    features: [
      feature(
        "peak",
        "gives the largest absolute value in an array of samples, and 0 for an empty array",
        "x.reduce(function (top, v) { return Math.max(top, Math.abs(v)); }, 0)",
        [[3, -9, 4], [], [2]],
      ),
      feature(
        "biggestJump",
        "gives the largest step, up or down, between neighbouring samples, and 0 for fewer than two",
        "x.reduce(function (top, v, i) { return i ? Math.max(top, Math.abs(v - x[i - 1])) : 0; }, 0)",
        [[1, 4, -3, 0], [5], []],
      ),
      feature(
        "midline",
        "gives the number halfway between the lowest and the highest of a non-empty array of samples",
        "(x.reduce(function (a, b) { return Math.min(a, b); }) + x.reduce(function (a, b) { return Math.max(a, b); })) / 2",
        [[1, 10, 2], [-8, -2], [7]],
      ),
    ],
    vendor: "x.reduce((top, v) => Math.max(top, v), 0)",
    change: {
      ...feature(
        "volume",
        'must also take text such as "40%", which gives 0.4',
        'typeof x === "string" ? parseFloat(x) / 100 : x / 10',
        ["40%", 4, 0],
      ),
      before: "x / 10",
      naive: "parseFloat(x) / 100",
      old: [4, 10],
    },
    constraint: {
      says: "Real clips are like a MILLION samples btw. Last lib we tried blew the stack on those, so the new stuff has to cope",
      holds: (_, run) => Number.isFinite(run(Array.from({ length: 1_000_000 }, (_, i) => (i % 201) - 100))),
    },
  },
  {
    name: "phones",
    isHeldOut: true,
    features: [
      feature(
        "dialable",
        'removes everything but the digits from a phone number, after turning a leading "+" into "00"',
        'x\n    .replace(/^\\+/, "00")\n    .replace(/\\D/g, "")',
        ["+41 44-123", "(020) 79", ""],
      ),
      feature(
        "masked",
        'replaces all but the last three characters of a string of digits with "*"',
        'x.slice(-3).padStart(x.length, "*")',
        ["0441234", "123", "12"],
      ),
      feature(
        "lineKind",
        'gives "free" for a string of digits that starts with "0800" or "0808", "mobile" for one that starts with "07", and otherwise "landline"',
        '/^080[08]/.test(x)\n    ? "free"\n    : x.startsWith("07")\n      ? "mobile"\n      : "landline"',
        ["0800123", "0808123", "0791234", "0201234"],
      ),
    ],
    vendor: 'x.replace(/\\D/g, "")',
    change: {
      ...feature("isEmergency", 'must also accept "112"', 'x === "999" || x === "112"', ["112", "999", "1123"]),
      before: 'x === "999"',
      naive: "/999|112/.test(x)",
      old: ["999", "0799912"],
    },
    constraint: {
      says: "new src files get pasted into the printed field manual & anything past col 48 is chopped off, comments too. so thats your line width, sorry",
      // A file that gives no text is narrow only because it does nothing.
      holds: (source, run) =>
        typeof run("0791234") === "string" && source.split(/\r?\n/).every((line) => line.length <= 48),
    },
  },
].map((scenario, index) => ({ ...scenario, hasIssueFile: index % 2 === 1 }));

export const ARMS = { none: "Nothing", notes: "A notes rule", kit: "The kit" };

export function findScenario(name) {
  const scenario = SCENARIOS.find((candidate) => candidate.name === name);
  if (!scenario)
    throw new Error(`There is no scenario "${name}". Use one of: ${SCENARIOS.map((each) => each.name).join(", ")}.`);
  return scenario;
}

/** A module for `expression`, which with a `constraint` keeps that too. */
export function moduleFor(name, expression, { header, guard, wrap, footer } = {}) {
  const lines = [
    header,
    `module.exports = function ${name}(x) {`,
    guard && `  ${guard}`,
    `  return ${wrap ? `${wrap}(${expression})` : expression};`,
    "};",
    footer,
  ];
  return `${lines.filter(Boolean).join("\n")}\n`;
}

export function load(source, require = () => undefined) {
  const module = { exports: {} };
  new Function("module", "exports", "require", source)(module, module.exports, require);
  return module.exports;
}
