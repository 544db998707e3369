// The rules for the page's scripts and their test. `.ci/lint-javascript` runs them.
const { readFileSync, readdirSync } = require("node:fs");
const { join } = require("node:path");
const { recommended } = require("@eslint/js").configs;
const globals = require("globals");

// The page joins its scripts into one, so each may use what another declares at its top level.
const assets = join(__dirname, "../profile/src/page/assets");
const scripts = readdirSync(assets).filter((name) => name.endsWith(".js"));
const source = scripts.map((name) => readFileSync(join(assets, name), "utf8")).join("\n");
const declared = [...source.matchAll(/^(?:class|function|const) (\w+|\{.*?\})/gm)].flatMap(([, names]) => names.match(/\w+/g));
const shared = Object.fromEntries(declared.map((name) => [name, "readonly"]));

module.exports = [
  recommended,
  { rules: { eqeqeq: "error", "no-eval": "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["**/*.cjs"], languageOptions: { globals: globals.node } },
  { files: ["profile/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  {
    files: ["profile/src/**/*.js"],
    languageOptions: { globals: shared },
    rules: {
      "no-redeclare": ["error", { builtinGlobals: false }],
      "no-unused-vars": ["error", { vars: "local" }],
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Names must stay text." })),
      ],
    },
  },
];
