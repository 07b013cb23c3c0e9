// Internal: the process that holds one job. It is not among the commands of package.json.
require("./loader/launch.cjs").launch("backend/supervisor", process.argv.slice(2));
