const { configs } = require("@eslint/js");

module.exports = [
  configs.recommended,
  // tsc finds undefined names, and knows the browser's and Node's own.
  { rules: { "no-undef": "off", eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["tests/**"], languageOptions: { sourceType: "commonjs" } },
  {
    files: ["src/**"],
    // The page's files share one scope, so a top-level name may be used only by another file.
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
