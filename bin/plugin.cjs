// Internal: what a plugin's hooks run. Its own name tells them from those of `install`, even in the same folder.
require("./loader/launch.cjs").launchHook("cli/hook", process.argv.slice(3), { isPlugin: true });
