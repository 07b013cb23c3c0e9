// Starts a program: loads its bundle and turns the outcome into an exit code.
const { loadBundle } = require("./bundles.cjs");

/** @typedef {{ main(argv: string[], ...extras: unknown[]): Promise<number> }} Program */

/**
 * @param {string} bundle
 * @param {string[]} argv
 * @param {{ maySetUp: boolean }} options
 * @param {unknown[]} extras
 * @returns {Promise<number>}
 */
async function run(bundle, argv, options, ...extras) {
  return /** @type {Program} */ (loadBundle(bundle, options)).main(argv, ...extras);
}

/** @param {unknown} error */
function report(error) {
  process.stderr.write(`agent-handoff-kit: ${error instanceof Error ? error.message : String(error)}\n`);
}

/**
 * @param {string} bundle
 * @param {string[]} argv
 * @param {unknown[]} extras More arguments for its `main`.
 */
function launch(bundle, argv, ...extras) {
  run(bundle, argv, { maySetUp: true }, ...extras).then(
    (exitCode) => {
      process.exitCode = exitCode;
    },
    (error) => {
      report(error);
      process.exitCode = 2;
    },
  );
}

/**
 * A host reads exit code 2 as "block", so a hook exits 0 whatever happens. It never installs anything.
 * @param {string} bundle
 * @param {string[]} argv
 * @param {{ isPlugin?: boolean }} [options]
 */
function launchHook(bundle, argv, { isPlugin = false } = {}) {
  process.on("uncaughtException", (error) => {
    report(error);
    process.exit(0);
  });
  run(bundle, argv, { maySetUp: false }).catch((error) => {
    report(error);
    if (error?.isSetUpNeeded) require("./before-set-up.cjs").announceTask(argv, isPlugin);
  });
}

module.exports = { launch, launchHook };
