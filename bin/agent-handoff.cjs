#!/usr/bin/env node
const { launch, launchHook } = require("./loader/launch.cjs");

// Hooks run on every turn of an agent, so they get a small bundle of their own.
if (process.argv[2] === "hook" && !process.argv.includes("--help")) launchHook("cli/hook", process.argv.slice(3));
else launch("cli/agent-handoff", process.argv.slice(2));
