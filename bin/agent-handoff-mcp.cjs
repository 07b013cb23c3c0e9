#!/usr/bin/env node
require("./loader/launch.cjs").launch("mcp/stdio", process.argv.slice(2));
