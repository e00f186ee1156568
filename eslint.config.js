import js from "@eslint/js";
import globals from "globals";

const within = (known, ...files) => ({
  files,
  ...js.configs.recommended,
  languageOptions: { globals: known },
});

export default [
  within(globals.node, "eslint.config.js", "scripts/**/*.js", "src/unbeatable/audits/**/*.js"),
  within(globals.browser, "src/unbeatable/web/**/*.js"),
];
