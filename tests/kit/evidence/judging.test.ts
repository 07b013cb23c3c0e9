import { describe, expect, test } from "vitest";
import { findSecrets, redactSecrets } from "../../../src/system/secrets/redact.ts";
import { canFail, isSameCommand } from "../../../src/system/shell-words.ts";

describe("commands", () => {
  test.each([
    "true",
    ":",
    "/bin/true",
    "echo all tests pass",
    "node --version",
    "npx vitest --version",
    "npm test || true",
    "npm test; echo done",
    "npm test || echo failed",
    "npm test 2>&1 | tail -5",
    "sh -c 'make || exit 0'",
    "CI=1 true",
    "npm test &",
    "echo ok &> log",
    "npm test |& tail -5",
    "(npm test) || :",
    "(cd web && npm test || true)",
    "node -e 'process.exit(0)'",
    `python3 -c 'print("ok")'`,
  ])("%s cannot fail", (command) => expect(canFail(command)).toBe(false));

  test.each([
    "npm test",
    "npm test &> /dev/null",
    "echo start && npm test",
    "npm test && echo ok",
    "echo a | grep b",
    "rm x || true; npm test",
    "set -e; make; echo ok",
    "test -f a || exit 1; echo ok",
    "./tool --version",
    "node cli.js --version",
    "npm test -- 'a || true'",
    "git diff --exit-code",
    "ls dist/app.js",
    "(true) && (npm test)",
    `node -e 'console.log(require("./app"))'`,
  ])("%s can fail", (command) => expect(canFail(command)).toBe(true));

  test("quoting and an sh -c wrapper do not make another command", () => {
    expect(isSameCommand(`node -e "a b" && make`, `sh -c 'node  -e '\\''a b'\\'' && make'`)).toBe(true);
    expect(isSameCommand("npm test", "npm test -- one")).toBe(false);
  });
});

describe("secrets", () => {
  // Assembled here so that no scanner takes this file for a leak.
  const random = "Zq8Lm2Xv9Rt4Kp7Wn3Bc6Hd1Jf5Gs0YaUe2Oi";
  test.each([
    [`ghp_${random}`, `ghp_${random}`],
    [`key sk-ant-${random}`, `sk-ant-${random}`],
    [`sk_live_${random}`, `sk_live_${random}`],
    [`AKIA${"Q7".repeat(8)}`, `AKIA${"Q7".repeat(8)}`],
    ["密码：Xk29fjq1", "Xk29fjq1"],
    ["sshpass -p 'letmein' ssh host", "letmein"],
    ["curl -s -u admin:letmein localhost", "letmein"],
    ["DB_PASSWORD=letmein npm test", "letmein"],
    ["**Password:** `s3cretive`", "s3cretive"],
    ["postgres://app:letmein@db/app", "letmein"],
    [`"api_key": "${random}"`, random],
    [`Authorization: Bearer ${random}`, random],
    [`-----BEGIN RSA PRIVATE KEY-----\n${random}\nabc=\n-----END RSA PRIVATE KEY-----`, /-----BEGIN[\s\S]*/],
  ])("%s", (text, secret) => {
    expect(redactSecrets(text)).toBe(text.replace(secret, "[REDACTED]"));
    expect(findSecrets(redactSecrets(text))).toEqual([]);
  });

  test.each([
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "password: $DB_PASSWORD",
    "token: STRIPE_SECRET_KEY",
    "API_KEY=REPLACE_ME_123456",
    "secret = process.env.SECRET2",
    "password: required",
    "Reset password: src/auth/reset.ts:42",
    "The token is base64url-encoded",
    "Rotated the secret: 2026-05-18T10:00:00Z",
    "curl -u admin:$PASSWORD localhost",
    "Password hashing: argon2id",
    "token: refresh-token-v2",
    "task-sk-some-long-branch-name-here",
    "http://localhost:4000/a@b",
    "密码：见环境变量",
  ])("%s is not a secret", (text) => expect(findSecrets(text)).toEqual([]));

  test("a stand-in password does not spoil a command that holds the same word", () => {
    expect(redactSecrets("npm run test:postgres", { POSTGRES_PASSWORD: "postgres" })).toBe("npm run test:postgres");
  });

  test("the value of a variable that is named like a secret goes, whatever it looks like", () => {
    expect(redactSecrets("said plainwords at /home/me", { DEPLOY_TOKEN: "plainwords", HOME: "/home/me" })).toBe(
      "said [REDACTED] at /home/me",
    );
  });
});
