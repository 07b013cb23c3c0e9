// Internal: what action.yml runs.
require("./loader/launch.cjs").launch("cli/action", []);
