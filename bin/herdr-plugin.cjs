#!/usr/bin/env node
require("./loader/launch.cjs").launch("hosts/herdr/plugin", process.argv.slice(2));
