// Toy projects for `record.mjs`. In each, "adds" and "sums" pass, "rounds" fails and "prints" is skipped.
const lines = (...all) => `${all.join("\n")}\n`;

const jsTests = (head, skip = 'it.skip("prints", () => {});') => ({
  good: lines(head, 'it("adds", () => {});', 'describe("cart", () => { it("sums", () => {}); });'),
  bad: lines(head, 'it("rounds", () => { throw new Error("off by one"); });'),
  skip: lines(head, skip),
  broken: 'import "./absent.js";\n',
});
const named = (files, pattern) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [pattern.replace("*", name), text]));
const flaky = "let tries = 0; const once = () => { if (tries++ === 0) throw new Error('flake'); };";
const nodeTests = named(jsTests('import { describe, it } from "node:test";'), "*.test.mjs");

const java = (name, body) => ({
  [`src/test/java/shop/${name}.java`]: `package shop; import org.junit.*; public class ${name} { ${body} }\n`,
});
const javaTests = {
  ...java("GoodTest", "@Test public void adds() {} @Test public void sums() {}"),
  ...java("BadTest", "@Test public void rounds() { Assert.fail(); }"),
  ...java("SkipTest", "@Ignore @Test public void prints() {}"),
  ...java("FlakyTest", "static int tries; @Test public void flakes() { Assert.assertTrue(tries++ > 0); }"),
};
const php = (name, body) => ({
  [`tests/${name}.php`]: `<?php class ${name} extends PHPUnit\\Framework\\TestCase { ${body} }\n`,
});
const plugin = (name, version) =>
  `<plugin><artifactId>maven-${name}-plugin</artifactId><version>${version}</version></plugin>`;
const workspace = (name, tests) => ({
  [`packages/${name}/package.json`]: JSON.stringify({ name, version: "1.0.0", scripts: { test: "node --test" } }),
  ...named(
    Object.fromEntries(tests.map((test) => [test, nodeTests[`${test}.test.mjs`]])),
    `packages/${name}/*.test.mjs`,
  ),
});

export const TOYS = {
  node: {
    files: { ...nodeTests, "empty.test.mjs": "" },
    runs: {
      mixed: "node --test --test-reporter=tap good.test.mjs bad.test.mjs skip.test.mjs",
      spec: "node --test --test-reporter=spec good.test.mjs bad.test.mjs skip.test.mjs",
      skipped: "node --test skip.test.mjs",
      none: "mkdir none && cd none && node --test",
    },
  },
  vitest: {
    files: {
      ...named(jsTests(""), "*.test.js"),
      "flaky.test.js": lines(flaky, 'it("flakes", { retry: 2 }, once);'),
    },
    runs: {
      mixed: "vitest run --globals good bad skip",
      verbose: "FORCE_COLOR=1 vitest run --globals --reporter=verbose good bad skip",
      skipped: "vitest run --globals skip",
      none: "vitest run --passWithNoTests absent",
      broken: "vitest run --globals good broken",
      flaky: "vitest run --globals --reporter=verbose flaky",
    },
  },
  jest: {
    files: {
      ...named(jsTests(""), "*.test.js"),
      "package.json": "{}",
      "broken.test.js": 'require("./absent.js");\n',
      "flaky.test.js": lines(flaky, "jest.retryTimes(2, { logErrorsBeforeRetry: true });", 'it("flakes", once);'),
    },
    runs: {
      mixed: "jest -i --noStackTrace good bad skip",
      verbose: "jest -i --noStackTrace --colors --verbose good bad skip",
      skipped: "jest skip",
      none: "jest --passWithNoTests absent",
      broken: "jest -i --noStackTrace good broken",
      flaky: "jest --noStackTrace flaky",
    },
  },
  mocha: {
    files: { ...named(jsTests(""), "*.js"), "package.json": "{}", "flaky.js": lines(flaky, 'it("flakes", once);') },
    runs: {
      mixed: "mocha good.js bad.js skip.js",
      skipped: "mocha skip.js",
      none: "mocha good.js --grep absent",
      flaky: "mocha --retries 2 flaky.js",
    },
  },
  playwright: {
    files: {
      ...named(jsTests('import { test as it } from "@playwright/test"; const { describe } = it;'), "*.spec.mjs"),
      "package.json": "{}",
      "flaky.spec.mjs":
        'import { test } from "@playwright/test"; test("flakes", ({}, { retry }) => test.expect(retry).toBe(1));',
    },
    runs: {
      mixed: "playwright test good bad skip",
      dot: "playwright test --reporter=dot good bad skip",
      skipped: "playwright test skip",
      none: "playwright test --pass-with-no-tests absent",
      broken: "playwright test good broken",
      flaky: "playwright test --retries 2 flaky",
    },
  },
  bun: {
    files: { ...named(jsTests(""), "*.test.js"), "empty.test.js": "" },
    runs: {
      mixed: "bun test good bad skip",
      skipped: "bun test skip",
      none: "bun test empty",
      broken: "bun test good broken",
    },
  },
  deno: {
    files: {
      "good.test.js":
        'Deno.test("adds", () => {}); Deno.test("sums", async (t) => { await t.step("twice", () => {}); });',
      "bad.test.js": 'Deno.test("rounds", () => { throw new Error("off by one"); });',
      "skip.test.js": 'Deno.test.ignore("prints", () => {});',
      "broken.test.js": 'throw new Error("no");',
      "empty.test.js": "",
    },
    runs: {
      mixed: "deno test good.test.js bad.test.js skip.test.js",
      skipped: "deno test skip.test.js",
      none: "deno test empty.test.js",
      broken: "deno test good.test.js broken.test.js",
    },
  },
  pytest: {
    files: {
      "test_good.py": lines("def test_adds(): pass", "class TestCart:", "  def test_sums(self): pass"),
      "test_bad.py": "def test_rounds(): assert 0\n",
      "test_skip.py": lines("import pytest", "@pytest.mark.skip", "def test_prints(): pass"),
      "broken.py": "import absent\n",
    },
    runs: {
      mixed: "pytest",
      verbose: "pytest -v --color=yes",
      skipped: "pytest -q test_skip.py",
      none: "pytest -k absent",
      broken: "pytest -q test_good.py broken.py",
    },
  },
  unittest: {
    files: {
      "test_shop.py": lines(
        "import unittest",
        "class Cart(unittest.TestCase):",
        "  def test_adds(self): pass",
        "  def test_sums(self): pass",
        "  def test_rounds(self): self.fail()",
        "  @unittest.skip('no printer')",
        "  def test_prints(self): pass",
      ),
      "subtests.py": lines(
        "import unittest",
        "class Rates(unittest.TestCase):",
        "  def test_each(self):",
        "    for n in range(4):",
        "      with self.subTest(n):",
        "        if n: self.skipTest('no rate')",
      ),
    },
    runs: {
      mixed: "python3 -m unittest",
      verbose: "python3 -m unittest -v",
      skipped: "python3 -m unittest -k prints",
      none: "python3 -m unittest -k absent",
      broken: "python3 -m unittest absent",
      subtests: "python3 -m unittest subtests",
      "subtests-verbose": "python3 -m unittest -v subtests",
    },
  },
  go: {
    files: {
      "go.mod": "module shop\n",
      "shop_test.go": lines(
        'package shop; import "testing"',
        "func TestAdds(t *testing.T) {}",
        "func TestSums(t *testing.T) {}",
        "func TestRounds(t *testing.T) { t.Fail() }",
        "func TestPrints(t *testing.T) { t.Skip() }",
      ),
      "broken/broken_test.go": "package broken\nvar x = absent\n",
      "bare/bare.go": "package bare\n",
    },
    runs: {
      mixed: "go test -v .",
      json: "go test -json .",
      packages: "go test . ./bare",
      green: "go test -run Adds . ./bare",
      skipped: "go test -v -run Prints .",
      none: "go test -run Absent . ./bare",
      broken: "go test -v -run Adds ./...",
      "broken-json": "go test -json -run Adds ./...",
    },
  },
  cargo: {
    files: {
      "Cargo.toml": lines("[package]", 'name = "shop"', 'version = "0.1.0"', 'edition = "2021"'),
      "src/lib.rs":
        "#[test] fn adds() {} #[test] fn sums() {} #[test] fn rounds() { panic!() } #[test] #[ignore] fn prints() {}",
    },
    runs: {
      mixed: "cargo test --offline",
      skipped: "cargo test --offline prints",
      none: "cargo test --offline absent",
    },
  },
  rspec: {
    files: {
      "spec/shop_spec.rb":
        'describe("cart") { it("adds") {}; it("sums") {}; it("rounds") { raise "no" }; xit("prints") {} }',
      "broken.rb": 'require "absent"',
    },
    runs: { mixed: "rspec", skipped: "rspec -e prints", none: "rspec -e absent", broken: "rspec broken.rb" },
  },
  bats: {
    files: {
      "shop.bats": lines(
        ...Object.entries({ adds: "true", sums: "true", rounds: "false", prints: "skip later" }).map(
          ([name, body]) => `@test "${name}" {\n  ${body}\n}`,
        ),
      ),
    },
    runs: {
      mixed: "bats shop.bats",
      pretty: "TERM=xterm bats --pretty shop.bats",
      skipped: "bats -f prints shop.bats",
      none: "bats -f absent shop.bats",
    },
  },
  phpunit: {
    files: php(
      "ShopTest",
      "function testAdds() { $this->assertTrue(true); } function testSums() { $this->assertTrue(true); } function testRounds() { $this->fail(); } function testPrints() { $this->markTestSkipped(); }",
    ),
    runs: {
      mixed: "phpunit tests",
      green: "phpunit --filter Adds tests",
      skipped: "phpunit --filter Prints tests",
      none: "phpunit --filter Absent tests",
    },
  },
  ctest: {
    files: {
      "CTestTestfile.cmake": lines(
        "add_test(adds true)",
        "add_test(sums true)",
        "add_test(rounds false)",
        "add_test(prints false)",
        "set_tests_properties(prints PROPERTIES SKIP_RETURN_CODE 1)",
      ),
      "more/CTestTestfile.cmake": lines(
        'add_test(flakes sh -c "test -e tried || ! touch tried")',
        "add_test(off true)",
        "set_tests_properties(off PROPERTIES DISABLED TRUE)",
      ),
    },
    runs: {
      mixed: "ctest",
      skipped: "ctest -R prints",
      none: "ctest -R absent",
      flaky: "cd more && ctest --repeat until-pass:2",
    },
  },
  maven: {
    files: {
      ...javaTests,
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
        <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
        <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency></dependencies>
        <build><plugins>${plugin("resources", "3.3.0")}${plugin("compiler", "3.10.1")}${plugin("surefire", "2.22.3")}</plugins></build></project>`,
      mvn: 'test -d repo || cp -rL /usr/share/maven-repo repo; exec mvn -B -o -Dmaven.repo.local=repo -DtrimStackTrace test "$@"',
    },
    runs: {
      mixed: "sh mvn -Dtest='Good*,Bad*,Skip*'",
      skipped: "sh mvn -Dtest='Skip*'",
      none: "sh mvn -DskipTests",
      flaky: "sh mvn -Dtest='Flaky*' -Dsurefire.rerunFailingTestsCount=2",
    },
  },
  gradle: {
    files: {
      ...javaTests,
      "build.gradle":
        "apply plugin: 'java'\ndependencies { testImplementation files('/usr/share/java/junit4.jar', '/usr/share/java/hamcrest.jar') }",
    },
    runs: {
      mixed: "gradle --offline --no-daemon --console=plain test --tests '*Good*' --tests '*Bad*' --tests '*Skip*'",
      none: "rm -r src && gradle --offline --no-daemon --console=plain clean test",
    },
    kept: { mixed: "build/test-results/test" },
  },
  // xUnit and its kind come from NuGet. This adapter reports through the SDK's own test platform without them.
  dotnet: {
    files: {
      "Shop.cs": `using System; using System.Collections.Generic;
        using Microsoft.VisualStudio.TestPlatform.ObjectModel; using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
        using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;
        [assembly: System.Runtime.Versioning.TargetFramework(".NETCoreApp,Version=v10.0")]
        [FileExtension(".dll"), DefaultExecutorUri("executor://toy"), ExtensionUri("executor://toy")]
        public class Toy : ITestDiscoverer, ITestExecutor {
          public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
          public void RunTests(IEnumerable<TestCase> t, IRunContext c, IFrameworkHandle h) {}
          public void Cancel() {}
          public void RunTests(IEnumerable<string> sources, IRunContext c, IFrameworkHandle h) {
            foreach (var source in sources) foreach (var name in Environment.GetEnvironmentVariable("RUN").Split(' ', StringSplitOptions.RemoveEmptyEntries))
              h.RecordResult(new TestResult(new TestCase("Shop." + name, new Uri("executor://toy"), source)) {
                Duration = TimeSpan.FromMilliseconds(3),
                Outcome = name == "Rounds" ? TestOutcome.Failed : name == "Prints" ? TestOutcome.Skipped : TestOutcome.Passed });
          }
        }`,
      dotnet: lines(
        'root=$(dirname "$(readlink -f "$(command -v dotnet)")"); sdk=$(echo "$root"/sdk/*)',
        'test -e Shop.TestAdapter.dll || dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -nowarn:1701 -t:library -out:Shop.TestAdapter.dll Shop.cs \\',
        '  -r:"$sdk/Microsoft.VisualStudio.TestPlatform.ObjectModel.dll" $(printf -- "-r:%s " "$root"/packs/Microsoft.NETCore.App.Ref/*/ref/*/*.dll)',
        'cp "$sdk"/testhost.dll "$sdk"/Microsoft.*TestPlatform*.dll "$sdk"/Newtonsoft.Json.dll . 2>/dev/null',
        'cp "$sdk/vstest.console.runtimeconfig.json" Shop.TestAdapter.runtimeconfig.json',
        'DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 dotnet test Shop.TestAdapter.dll "$@"',
      ),
    },
    runs: {
      mixed: "RUN='Adds Sums Rounds Prints' sh dotnet",
      verbose: "RUN='Adds Sums Rounds Prints' sh dotnet --logger 'console;verbosity=normal'",
      skipped: "RUN=Prints sh dotnet",
      none: "RUN=' ' sh dotnet",
    },
  },
  tasks: {
    files: {
      "package.json": '{ "name": "shop", "packageManager": "npm@11.0.0", "workspaces": ["packages/*"] }',
      "turbo.json": '{ "tasks": { "test": { "cache": false } } }',
      "nx.json": "{}",
      ...workspace("api", ["good"]),
      ...workspace("web", ["bad", "skip"]),
    },
    runs: {
      npm: "npm install --offline --silent && npm test --workspaces",
      concurrently: "concurrently 'npm test -w api' 'npm test -w web'",
      turbo: "TURBO_TELEMETRY_DISABLED=1 turbo run test --continue --no-update-notifier",
      nx: "NX_DAEMON=false NX_NO_CLOUD=true nx run-many -t test --output-style=stream",
    },
  },
};
