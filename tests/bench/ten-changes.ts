// Ten features, each with the tests that someone in a hurry would write. A test is [call, result], or a call that throws.
export const CHANGES = {
  shipping: {
    code: `(order) => {
  if (order.items.length === 0) throw new Error("The order is empty");
  const weight = order.items.reduce((sum, item) => sum + item.grams * item.count, 0);
  if (order.total >= 5000 && order.country === "DE") return 0;
  const base = order.country === "DE" ? 490 : 1290;
  return weight > 2000 ? base + Math.ceil((weight - 2000) / 1000) * 150 : base;
}`,
    tests: [
      ['{ items: [{ grams: 500, count: 2 }], total: 1000, country: "DE" }', "490"],
      ['{ items: [{ grams: 1500, count: 3 }], total: 9000, country: "FR" }', "1740"],
      ['{ items: [{ grams: 100, count: 1 }], total: 9000, country: "DE" }', "0"],
    ],
  },
  slug: {
    code: `(title, longest = 40) => {
  const words = title.trim().toLowerCase().split(/[^a-z0-9]+/).filter(Boolean);
  let slug = words.join("-");
  if (slug.length > longest) slug = slug.slice(0, slug.lastIndexOf("-", longest));
  return slug || "untitled";
}`,
    tests: [
      ['"Hello, World!"', '"hello-world"'],
      ['"one two three", 8', '"one-two"'],
    ],
  },
  duration: {
    code: `(text) => {
  const match = /^(\\d+)(ms|s|m|h)$/.exec(text);
  if (!match) throw new Error("Not a duration: " + text);
  const amount = Number(match[1]);
  if (match[2] === "ms") return amount;
  if (match[2] === "s") return amount * 1000;
  if (match[2] === "m") return amount * 60000;
  return amount * 3600000;
}`,
    tests: [['"5s"', "5000"], ['"2m"', "120000"], ['"7ms"', "7"], ['"soon"']],
  },
  page: {
    code: `(items, number, size) => {
  const pages = Math.max(1, Math.ceil(items.length / size));
  const current = Math.min(number, pages);
  const start = (current - 1) * size;
  return {
    items: items.slice(start, start + size),
    hasNext: current < pages,
    hasPrevious: current > 1,
  };
}`,
    tests: [
      ["[1, 2, 3, 4, 5], 2, 2", "{ items: [3, 4], hasNext: true, hasPrevious: true }"],
      ["[1, 2, 3], 9, 2", "{ items: [3], hasNext: false, hasPrevious: true }"],
    ],
  },
  backoff: {
    code: `(attempt, status) => {
  const isTransient = status === 429 || status >= 500;
  if (!isTransient || attempt > 5) return null;
  const delay = 100 * 2 ** attempt;
  return Math.min(delay, 2000);
}`,
    tests: [
      ["1, 503", "200"],
      ["1, 404", "null"],
      ["5, 429", "2000"],
    ],
  },
  merge: {
    code: `(ranges) => {
  const merged = [];
  for (const [start, end] of [...ranges].sort((a, b) => a[0] - b[0])) {
    const last = merged.at(-1);
    if (last && start <= last[1]) {
      last[1] = Math.max(last[1], end);
    } else {
      merged.push([start, end]);
    }
  }
  return merged;
}`,
    tests: [
      ["[[1, 3], [2, 5], [7, 8]]", "[[1, 5], [7, 8]]"],
      ["[]", "[]"],
    ],
  },
  password: {
    code: `(password, user) => {
  const problems = [];
  if (password.length < 12) problems.push("short");
  if (!/\\d/.test(password)) problems.push("no digit");
  if (user?.name && password.includes(user.name)) problems.push("has name");
  return { ok: problems.length === 0, problems };
}`,
    tests: [
      ['"abc", { name: "zed" }', '{ ok: false, problems: ["short", "no digit"] }'],
      ['"correct horse 42", { name: "zed" }', "{ ok: true, problems: [] }"],
    ],
  },
  bytes: {
    code: `(size) => {
  const units = ["B", "KB", "MB", "GB"];
  let unit = 0;
  while (size >= 1024 && unit < units.length - 1) {
    size /= 1024;
    unit++;
  }
  return size.toFixed(unit === 0 ? 0 : 1) + " " + units[unit];
}`,
    tests: [
      ["512", '"512 B"'],
      ["1536", '"1.5 KB"'],
    ],
  },
  query: {
    code: `(text) => {
  const result = {};
  for (const pair of text.replace("?", "").split("&")) {
    if (pair === "") continue;
    const [key, value = "true"] = pair.split("=");
    result[key] = key in result ? [result[key], value].flat() : value;
  }
  return result;
}`,
    tests: [
      ['"?a=1&b=2"', '{ a: "1", b: "2" }'],
      ['"a=1&a=2"', '{ a: ["1", "2"] }'],
    ],
  },
  leap: {
    code: `(year, month) => {
  if (month < 1 || month > 12) throw new RangeError("No such month");
  if (month !== 2) return [4, 6, 9, 11].includes(month) ? 30 : 31;
  const isLeap = year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0);
  return isLeap ? 29 : 28;
}`,
    tests: [
      ["2024, 2", "29"],
      ["2023, 2", "28"],
      ["1900, 2", "28"],
      ["2000, 2", "29"],
      ["2023, 4", "30"],
      ["2023, 1", "31"],
      ["2023, 13"],
    ],
  },
};
