// What a user's bundler takes in place of remark.js, through the "module" condition in package.json.
export { remarkCheckState as default } from "./checker.bundle.ts";
