import js from "@eslint/js";
import globals from "globals";

// These scripts of the page predate ESLint, and are not linted. Add no new script to the list.
const OLD_SCRIPTS = [
  "api.js",
  "board/board.js",
  "board/cells.js",
  "board/marks.js",
  "board/motion.js",
  "board/picture.js",
  "board/surfaces.js",
  "dom.js",
  "link.js",
  "main.js",
  "match.js",
  "moves.js",
  "navigation.js",
  "notice.js",
  "picker.js",
  "score.js",
  "share.js",
  "status.js",
  "storage.js",
  "theme.js",
  "views/camera.js",
  "views/edit.js",
  "views/nodes.js",
  "views/play.js",
  "views/review.js",
  "views/tree.js",
].map((name) => `src/unbeatable/web/page/${name}`);

// These folders hold what is installed or built.
const GENERATED = [".venv/", "node_modules/", "build/", "dist/", "site/"];

// The tests audit these programs, which are written as students write them.
const SAMPLE_PROGRAMS = "tests/samples/programs/";

const within = (known, ...files) => ({ files, languageOptions: { globals: known } });

export default [
  { ignores: [...OLD_SCRIPTS, ...GENERATED, SAMPLE_PROGRAMS] },
  js.configs.recommended,
  within(globals.node, "eslint.config.js", "src/unbeatable/web/site/*.mjs", "src/unbeatable/audits/hosts/javascript/*.js"),
  within(globals.browser, "src/unbeatable/audits/hosts/pages/*.js"),
  within(globals.browser, "src/unbeatable/web/**/*.js", "src/unbeatable/cli/**/*.js"),
];
