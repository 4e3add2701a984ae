// CommonJS, because only `require` finds the packages through NODE_PATH, outside the checkout.
const { configs } = require("@eslint/js");
const globals = require("globals");

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

module.exports = [
  configs.recommended,
  {
    languageOptions: { ecmaVersion: 2023, globals: globals.browser },
    rules: {
      eqeqeq: "error",
      "no-console": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-var": "error",
      "prefer-const": "error",
      "max-lines": ["error", 400],
      "no-restricted-properties": [
        "error",
        ...MARKUP.map((property) => ({ property, message: "Names are text: use lib/dom.js." })),
        { object: "JSON", property: "parse", message: "It rounds ids: use api/json.js." },
        { property: "json", message: "It rounds ids: use api/json.js." },
      ],
    },
  },
  { files: ["**/api/json.js"], rules: { "no-restricted-properties": "off" } },
];
