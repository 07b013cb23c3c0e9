// Preloaded into a supervisor. Its clock is an hour ahead from the moment that there is a file `later` in HOME.
const { existsSync } = require("node:fs");
const { join } = require("node:path");

const { now } = Date;
Date.now = () => now() + (existsSync(join(process.env.HOME, "later")) ? 3_600_000 : 0);
