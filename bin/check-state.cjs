#!/usr/bin/env node
require("./loader/launch.cjs").launch("cli/check-state", process.argv.slice(2));
