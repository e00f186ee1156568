// Describes an error in a bot's JavaScript, and tells the bot's own from one that we may have caused.

const PLACE = /at (?:(\S+) \()?([^\s:()/\\][^:()]*):(\d+):\d+/g;
const MOST_PLACES = 6;

const OBSTACLES = [
  [
    /The app has no module '(.+?)'/,
    "it needs '$1', and the app has no packages. Audit it in a terminal, with `unbeatable audit`.",
  ],
  [
    /Cannot find (?:module|package) '(.+?)'/,
    "it needs '$1', which is not here. Put that in node_modules beside the bot, with npm install, " +
      "and audit it again.",
  ],
  [
    /Unexpected token '<'|Failed to resolve module specifier|Cannot use import statement/,
    "it has JSX or imports that need a build. Start its project, as with `npm start`, and audit " +
      "the address that it prints, as in:\nunbeatable audit http://localhost:3000/",
  ],
  [
    /ReferenceError: (document|window|localStorage|fetch|navigator|\$|React) is not defined/,
    "it needs $1, which a browser has. Audit the page that loads it.",
  ],
  [
    /TypeError: \S*\b(process|stdin|stdout|rl|readline\w*|prompt)\.\S+ is not a function/i,
    "it needs more of its terminal than the audit's stand-in has.",
  ],
];

/** Return the `error`, the `traceback` and the `obstacle` that protocol.py describes. */
export function failureOf(error, isOwn) {
  const [message, stack] = [`${error}`.split("\n")[0].slice(0, 300), `${error?.stack}`];
  const places = [...stack.matchAll(PLACE), ...stack.matchAll(/^()([^\s:]+):(\d+)$/gm)];
  const lines = places
    .filter(([, , file]) => isOwn(file))
    .map(([, name, file, line]) => `${file}, line ${line}${name ? `, in ${name}` : ""}`);
  const [pattern, words] = OBSTACLES.find(([each]) => each.test(message)) ?? [];
  const isInAPackage = /node_modules/.test(stack.split("\n").find((line) => /:\d+/.test(line)));
  return {
    error: message,
    traceback: [...new Set(lines)].slice(0, MOST_PLACES).reverse().join("\n"),
    obstacle:
      pattern?.exec(message)[0].replace(pattern, words) ??
      (isInAPackage ? "a package that it uses fails under the audit's stand-ins." : ""),
  };
}
