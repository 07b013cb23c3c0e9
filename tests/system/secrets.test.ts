import { describe, expect, test } from "vitest";
import { redactCommand } from "../../src/system/secrets/commands.ts";
import { knownSecrets, redactorFor } from "../../src/system/secrets/env-files.ts";
import { findSecrets, redactSecrets, secretValues } from "../../src/system/secrets/redact.ts";
import { gitProject } from "../support/scratch.ts";
import { rulesOf, startedTask } from "../support/tasks.ts";

// Assembled here so that no scanner takes this file for a leak.
const RANDOM = ["Zq8Lm2Xv9Rt4Kp7W", "n3Bc6Hd1Jf5Gs0YaUe2Oi"].join("");
const HEX = "9f8e7d6c5b4a3928".repeat(2);

test.each([
  ["SECRET_KEY_BASE=@", HEX],
  ["export JWT_SECRET_V2='@'", RANDOM],
  ["SECRET\\_KEY\\_BASE=@", HEX],
  ["secret_key_base: @", HEX],
  ["SMTP_PASS=@ npm start", "letmein"],
  ["  smtpPass: '@',", "k4ngaroo"],
  ["RABBITMQ_DEFAULT_PASS: @", "w1nter4ever"],
  ["GH_PAT=@", RANDOM],
  ['{"REDIS_AUTH":"@"}', RANDOM],
  ["//registry.example/:_auth=@", `${RANDOM}==`],
  ["RAILS_MASTER_KEY=@", HEX],
  ["MAILGUN_KEY=@", `key-${HEX}`],
  ["GITHUB_TOKEN_FOR_BOTS=@", HEX],
  ["AccountName=files;AccountKey=@;Suffix=x", `${RANDOM}==`],
  ["AWS_SECRET_ACCESS_KEY=@", `/${RANDOM}`],
  ["docker run -e MYSQL_ROOT_PASSWORD=@ mysql", "mySecretPassword"],
  ['connect(password="@")', "getPassword(x)"],
  ['password = "@" # staging', "correct horse battery"],
  ["password=@ then log in", "Tr0ub4(dor9)Xq"],
  ["(use password=@)", "letmein"],
  ["connect(password=@)", "Tr0ub4dor9"],
  ["Server=db;Password=@;", "hunterTwo"],
  ["mysql -u root -p@ shop", "s3cretive"],
  ["DB_PASSWORD=@", "testing4Real"],
  ["redis-cli -h cache -a @ ping", "s3cretive"],
  ["Log in as ada.l / @ and look", "Tr0ub4dor!x"],
  ["the staging login is admin:@", "hunter2024"],
  ["sign in with ada and @", "Summer2026!"],
  ["credentials: ada / @", "w1nter4ever"],
  ["user ada, password @", "Tr0ub4dor"],
  ["The password for the staging site is @", "w1nter4ever"],
  ["uses @", `hf_${RANDOM}`],
  ["uses @.", `SG.${RANDOM}.${RANDOM}`],
  ["https://hooks.slack.com/services/T01/B02/@", RANDOM],
  ["postgres://bigsunshine:@@db/shop", "sunshine"],
])("%s hides %s", (form, secret) => {
  const redacted = redactSecrets(form.replace("@", secret));
  expect(redacted).toBe(form.replace("@", "[REDACTED]"));
  expect(findSecrets(redacted)).toEqual([]);
});

test.each(["", ":", ":x-oauth-basic"])("a token in the place of a URL's user is hidden, with %j after it", (rest) => {
  expect(redactSecrets(`fatal: https://${HEX}${rest}@example.com/repo.git`)).not.toContain(HEX);
});

test("a token that is given as both the user and the password is hidden", () => {
  const url = `https://${RANDOM}:${RANDOM}@example.com/repo.git`;
  expect(redactSecrets(url)).not.toContain(RANDOM);
  expect(redactSecrets(`cloning ${url} as ${RANDOM}`, { REPO_URL: url })).not.toContain(RANDOM);
});

test.each([
  "connect(password=getPassword(x))",
  "`password=promptUser(label)`",
  "password = getpass()",
  "grep -q 'password=read_secret(' app.py",
  'grep -E "password=read_secret\\(" app.py',
  "grep -c 'DB_PASSWORD=environ\\[' app.py",
  "! grep -rE 'password=.*admin' src",
  "Login with Google and OAuth2 works, and the login page/v2-layout too",
  "the password reset2fa-flow, password sha256sum and account tests/login2.spec",
  'password=environ["DB_PASSWORD"]',
  'password: ENV.fetch("X")',
  "password=Config::get('db')",
  "password=req->body",
  "password=creds?.password",
  "password=Settings.DbPassword",
  "password=decrypt(load(path))",
  "login(user=name, password=entered)",
  "password=new_password",
  "const password = entered;",
  "password = userInput",
  "if password==confirmation",
  "token=generateToken256(user)",
  "apiKey: loadKeyFromS3Bucket(name)",
  "TESTS_PASS=always FIRST_PASS=tokenize2 PASS: test_sum_2024a",
  "REDIS_AUTH=required USE_AUTH=oauth2-proxy",
  "CACHE_KEY=v2-deps-9f8e7d6c5b4a PUBLIC_KEY=9f8e7d6c5b4a3928",
  "SECRET_NAME=prod9db2x7aa TOKEN_SHA256=9f8e7d6c5b4a3928 MAX_TOKENS=200000",
  "PASSWORD_MIN_LENGTH=12 PASSWORD_HASHER=argon2id password_reset: implemented",
  "key=9f8e7d6c5b4a3928 idempotencyKey: 9f8e7d6c5b4a3928",
  "JIRA_KEY=PROJ-12345 RENDER_PASS=gbuffer2d",
  "admin_pass: required",
  "src/auth/token.test.ts:120:15",
  "tests/test_secret.py::test_v2_rotates_at_3am",
  "tests/test_password_reset.py::test_2fa_v2x",
  "docker run mysql -p3306:3306",
  "git clone https://contoso-engineering-2026@dev.example.com/shop https://jenkinsbuildaccount01@example.com/a",
  "DATABASE_URL=postgres://app:app@db/app AMQP_URL=amqp://me:guest@localhost pytest",
  "docker run -e POSTGRES_PASSWORD=mysecretpassword -e MYSQL_ROOT_PASSWORD=example -e DB_PASS=test123 db",
  "curl -u ops:admin localhost:3000",
  "hf_hub_download_with_retries_and_cache_v2",
])("%s is left as typed", (text) => expect(findSecrets(text)).toEqual([]));

test.each([
  [{ SECRET_KEY_BASE: "plainwords" }, true],
  [{ SMTP_PASS: "plainwords" }, true],
  [{ PGPASSWORD: "plainwords" }, true],
  [{ API_TOKEN_2: "plainwords" }, true],
  [{ AZURE_DEVOPS_EXT_PAT: HEX }, true],
  [{ NEO4J_AUTH: "neo4j/w1nter4ever!x" }, true],
  [{ SLACK_WEBHOOK: `https://chat.example/in/${RANDOM}` }, true],
  [{ DB_PASSWORD: "hunter2" }, true],
  [{ DB_PASSWORD: "$ecr3t" }, true],
  [{ DB_PASSWORD: "hunter" }, false],
  [{ DB_PASSWORD: "123456" }, false],
  [{ DB_PASSWORD: "test123" }, false],
  [{ CACHE_SALT: "v2beta" }, false],
  [{ AUTH_PROVIDER: "keycloak" }, false],
  [{ REDIS_AUTH: "disabled" }, false],
  [{ GIT_AUTHOR_NAME: "Builder77" }, false],
  [{ SSH_AUTH_SOCK: "/tmp/agent.12" }, false],
  [{ PWD: "C:\\work\\app2" }, false],
  [{ TOKEN_URL: "https://login.example/v2" }, false],
  [{ TOKENIZERS_PARALLELISM: "disabled" }, false],
])("the value of %j is secret: %s", (env, isSecret) => {
  const [value] = Object.values(env);
  expect(redactSecrets(`said ${value}`, env)).toBe(`said ${isSecret ? "[REDACTED]" : value}`);
});

test("a URL's password is hidden when it is printed alone", () => {
  expect(redactSecrets(`denied: ${HEX}`, { DATABASE_URL: `postgres://app:${HEX}@db/app` })).toBe("denied: [REDACTED]");
});

test("what a check prints of its environment and its .env file stays out of the log", async () => {
  const project = (await startedTask()).write({ "settings.txt": `MAIL_PASS=opensesame\nCOOKIE_SALT=${HEX}\n` });
  const args = ["verify", "1", "--", "sh", "-c", 'cat settings.txt; echo "using $BOT_PAT"; sh check.sh'];
  expect((await project.run(args, { env: { BOT_PAT: RANDOM } })).code).toBe(0);
  expect(project.read("EVIDENCE_LOG.md")).not.toMatch(new RegExp(`opensesame|${HEX}|${RANDOM}`));
  expect(await rulesOf(project)).toEqual([]);
});

test.each([
  ["postgres://ro:Summer2026@db/shop", ["Summer2026"]],
  ["smtp://me:h3%40rt%21Beat@mail", ["h3%40rt%21Beat", "h3@rt!Beat"]],
  ["postgres://ro:s3cret@db/shop", ["s3cret"]],
  ["postgres://ro:warehouse@db/warehouse", []],
  ["postgres://shop2:shop2@db/shop", []],
  ["postgres://ro:$DB_PASSWORD@db/shop", []],
])("the secrets in the URL %s are %j", (url, secrets) => expect(secretValues({ URL: url })).toEqual(secrets));

describe("a project's .env files", () => {
  const VALUE = "plain7words";
  test.each([
    [".env", `PAYMENT_API_KEY=${VALUE}`],
    [".env.local", `\ufeffexport DB_PASSWORD = "${VALUE}" # staging\r\nA=1\r\n`],
    ["apps/api/.env.production", `# API_TOKEN='${VALUE}'\nAPI_TOKEN=`],
    ["deploy/prod.env", `API_TOKEN=${VALUE} # old\nAPI_TOKEN=another-value`],
    [".envrc", Buffer.from(`# cl\xe9\nexport API_TOKEN=${VALUE}`, "latin1")],
    [".dev.vars", Buffer.from(`\ufeffAPI_TOKEN=${VALUE}\r\n`, "utf16le")],
  ])("hide what %s holds, from any folder", (name, content) => {
    const project = gitProject({ "lib/a.js": "" }).write({ [name]: content });
    expect(redactorFor(project.path("lib"), {})(`got ${VALUE}.`)).toBe("got [REDACTED].");
  });

  test("leave settings, samples and the project's own names as they are", () => {
    const project = gitProject({ "storefront/a.py": "", ".env.example": "API_TOKEN=sample-value" });
    project.write({ ".env": "DB_PASSWORD=storefront\nAPP_NAME=checkout-app" });
    const text = "pytest storefront checkout-app sample-value";
    expect(redactorFor(project.root, {})(text)).toBe(text);
  });

  test("stay out of a check's command and output", async () => {
    const project = (await startedTask()).write({ ".env": `PAYMENT_API_KEY=${VALUE}` });
    await project.run(["verify", "1", "--", "sh", "-c", `cut -d= -f2 .env; false ${VALUE}`]);
    expect(project.read("EVIDENCE_LOG.md")).toMatch(/false \[REDACTED\].*^ +\[REDACTED\]$/ms);
    expect(project.read("EVIDENCE_LOG.md")).not.toContain(VALUE);
  });
});

describe("in a command", () => {
  const ENV = {
    API_TOKEN: "onlyletters",
    DB_PASSWORD: "it's9$ecret",
    MAIL_PASSWORD: "shop_test",
    QUEUE_PASSWORD: "rabbitmq",
    SIGNING_KEY: "certs/dev.pem",
    APP_CREDENTIALS: "service.json",
    ADMIN_PASSWORD: "Summer2026",
    PGPASSWORD: "$DB_PASSWORD",
    PORT: "38080",
    USE_TOKEN: "true",
  };
  const withEnv = () => {
    const lines = Object.entries(ENV).map(([name, value]) => `${name}="${value}"\n`);
    return gitProject({ ".env": lines.join(""), "compose.yml": "rabbitmq: Summer2026", "service.json": "" });
  };

  test("a known value is a secret however it is quoted, unless it is a setting, a path or a name", async () => {
    const { root } = withEnv();
    for (const [command, stored = command] of [
      ["curl -H 'X: onlyletters'", "curl -H 'X: [REDACTED]'"],
      ["enter 'it'\\''s9$ecret' \"it's9\\$ecret\"", "enter '[REDACTED]' \"[REDACTED]\""],
      ["DB_NAME=shop_test enter shop_test", "DB_NAME=[REDACTED] enter [REDACTED]"],
      ["DB_NAME=Summer2026 npm test", "DB_NAME=[REDACTED] npm test"],
      ["DB_NAME=shop_test npm test"],
      ["docker compose run rabbitmq"],
      ["PGPASSWORD=$DB_PASSWORD psql"],
      ["serve --port 38080 --open true certs/dev.pem service.json"],
    ])
      expect(await redactCommand(command, knownSecrets(root, {}), root)).toBe(stored);
  });

  test("a secret that would be stored is refused, and one in a plan is left out", async () => {
    const project = withEnv();
    const refusal = (words) => ({ code: 3, stderr: expect.stringContaining(words) });
    const check = "curl -H 'X: onlyletters'";
    expect(await project.run(["init", "--goal", "G", "--setup", check])).toMatchObject(refusal("Write $API_TOKEN"));
    expect(project.git("status", "--porcelain")).toBe("");
    const input = `- [ ] Send onlyletters (VERIFY: \`${check}\`)`;
    expect((await project.run(["init", "--from", "-"], { input })).stderr).toContain("[REDACTED]");
    expect(await project.run(["add", "A", "--verify", check])).toMatchObject(refusal("the value of API_TOKEN"));
    expect(await project.run(["done", "1", "--verify", `enter --password ${HEX}`])).toMatchObject(refusal("$NAME"));
    expect(project.read("TASK_STATE.md")).not.toContain("onlyletters");
    await project.must("add", "B", "--verify", "DB_NAME=shop_test test -f .env");
    await project.must("verify", "2", "--no-prove");
    expect(project.read("EVIDENCE_LOG.md")).toContain("DB_NAME=shop_test test -f .env");
  });
});
