#!/usr/bin/env node
// The surfaces never import one another, so MCP is handed to the server here.
const loadMcp = () => require("./loader/bundles.cjs").loadBundle("mcp/endpoint");
require("./loader/launch.cjs").launch("http/server", process.argv.slice(2), loadMcp);
