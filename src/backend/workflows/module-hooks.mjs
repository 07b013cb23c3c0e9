// Node loads this file as it is, as a synchronous or an asynchronous hook. load.ts sets the marks that it reads.

/**
 * @param {string} specifier
 * @param {import("node:module").ResolveHookContext} context
 * @param {(specifier: string, context: import("node:module").ResolveHookContext) => unknown} nextResolve
 * @returns {unknown}
 */
export function resolve(specifier, context, nextResolve) {
  if (specifier.includes("&workflow-is-module")) return { url: specifier, format: "module", shortCircuit: true };
  const borrowsZod = /^zod(\/|$)/.test(specifier) && context.parentURL?.includes("&workflow-borrows-zod");
  return nextResolve(specifier, borrowsZod ? { ...context, parentURL: import.meta.url } : context);
}
