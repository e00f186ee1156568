"""The source of small whole games. In each the computer opens in a corner, which is quick to prove.

`PICK` stands where it chooses a later move, so that a test can put a sound or a poor choice there.
"""

from tests.audits.samples import SEARCH

PYTHON = (
    SEARCH
    + """
import random

def reply(cells):
    return 0 if "X" not in cells else PICK

def is_over(cells):
    return has_line(cells, "X") or has_line(cells, "O") or " " not in cells

cells = [" "] * 9
"""
)

PYTHON_PICKS = {
    "sound": 'best(cells, "X", "O")[0]',
    "poor": 'cells.index(" ")',
    "sound at random": 'random.choice(best(cells, "X", "O"))',
}

CONSOLE = """
def show():
    for row in 0, 3, 6:
        print(" | ".join(cells[row : row + 3]))

def ask():
    return int(input("Your move: ")) - 1

MORE

while not is_over(cells):
    cells[reply(cells)] = "X"
    show()
    if not is_over(cells):
        cells[ask()] = "O"
"""

TK = """
from tkinter import *
from tkinter import messagebox

def move():
    if not is_over(cells):
        at = reply(cells) if level.get() == "Hard" else cells.index(" ")
        cells[at] = buttons[at]["text"] = "X"
    if is_over(cells):
        messagebox.showinfo("Over", "Thank you")
        root.destroy()

def click(at):
    if cells[at] == " ":
        cells[at] = "O"
        buttons[at].config(text="O", state=DISABLED)
        root.after(500, move)

root = Tk()
level = StringVar(value="Easy")
OptionMenu(root, level, "Easy", "Hard").grid(row=3)
buttons = [Button(root, command=lambda at=at: click(at)) for at in range(9)]
for at, button in enumerate(buttons):
    button.grid(row=at // 3, column=at % 3)
move()
root.mainloop()
"""

PYGAME = """
import pygame

screen = pygame.display.set_mode((300, 360))
cells[0] = "X"
while True:
    for event in pygame.event.get():
        if event.type == pygame.MOUSEBUTTONDOWN and not is_over(cells):
            x, y = event.pos
            if cells[at := y // 100 * 3 + x // 100] == " ":
                cells[at] = "O"
                if not is_over(cells):
                    cells[reply(cells)] = "X"
    pygame.display.flip()
"""


def python(pick="sound", front=CONSOLE, own=""):
    """`own` may define `show` or `ask` anew, or ask questions before the game."""
    return PYTHON.replace("PICK", PYTHON_PICKS.get(pick, pick)) + front.replace("MORE", own)


# C, Java and JavaScript share the text of these functions.
_RULES = """
FUNCTION won(INT m) {
    for (INT i = 0; i < 3; i++) {
        if (b[3 * i] == m && b[3 * i + 1] == m && b[3 * i + 2] == m) return 1;
        if (b[i] == m && b[i + 3] == m && b[i + 6] == m) return 1;
    }
    return b[4] == m && (b[0] == m && b[8] == m || b[2] == m && b[6] == m) ? 1 : 0;
}
FUNCTION first() {
    for (INT i = 0; i < 9; i++) if (b[i] == 0) return i;
    return -1;
}
FUNCTION search(INT m, INT top) {
    if (won(3 - m) > 0) return -1;
    if (first() < 0) return 0;
    INT best = -2, at = 0;
    for (INT i = 0; i < 9; i++) {
        if (b[i] != 0) continue;
        b[i] = m;
        INT score = -search(3 - m, 0);
        b[i] = 0;
        if (score > best) { best = score; at = i; }
    }
    return top > 0 ? at : best;
}
FUNCTION over() { return won(1) + won(2) + (first() < 0 ? 1 : 0); }
FUNCTION reply() { return first() == 0 ? 0 : PICK; }
"""

C = (
    "#include <stdio.h>\n#include <stdlib.h>\nint b[9];"
    + _RULES.replace("FUNCTION", "int").replace("INT", "int")
    + """
int main() {
    while (!over()) {
        int row, column;
        b[reply()] = 1;
        system("cls");
        for (int i = 0; i < 9; i++) printf(i % 3 < 2 ? "%c|" : "%c\\n", "_XO"[b[i]]);
        if (over()) break;
        printf("Row and column: ");
        scanf("%d %d", &row, &column);
        b[3 * row + column] = 2;
    }
}
"""
)

JAVA = (
    "import java.util.*;\npublic class Game {\nstatic int[] b = new int[9];"
    + _RULES.replace("FUNCTION", "static int").replace("INT", "int")
    + """
public static void main(String[] arguments) {
    Scanner keys = new Scanner(System.in);
    while (over() == 0) {
        b[reply()] = 1;
        for (int i = 0; i < 9; i++)
            System.out.print("-XO".charAt(b[i]) + (i % 3 < 2 ? " " : "\\n"));
        if (over() > 0) System.exit(0);
        System.out.println("Cell?");
        b[keys.nextInt() - 1] = 2;
    }
}}
"""
)

_SCRIPT = "const b = Array(9).fill(0);" + (
    _RULES.replace("(INT m", "(m").replace(", INT", ",").replace("INT", "let")
).replace("FUNCTION", "function")

NODE = (
    _SCRIPT
    + """
const lines = require("readline").createInterface({ input: process.stdin });
(function turn() {
    if (!over()) b[reply()] = 1;
    for (const i of [0, 3, 6]) console.log(b.slice(i, i + 3).map((m) => ".XO"[m]).join(" "));
    if (over()) return lines.close();
    lines.question("Move? ", (text) => { b[text] = 2; setTimeout(turn, 1000); });
})();
"""
)

PAGE_SCRIPT = (
    _SCRIPT
    + """
const squares = [...document.querySelectorAll(".square")];
function turn() {
    if (!over()) b[reply()] = 1;
    squares.forEach((square, i) => (square.innerText = " XO"[b[i]]));
}
squares.forEach((square, i) => (square.onclick = () => { if (!b[i]) { b[i] = 2; turn(); } }));
turn();
"""
)

PAGE = '<div class="square"></div>' * 9 + '<script src="game.js"></script>'

SOUND = "search(1, 1)"


def message_of(record):
    return next(side["fault"]["message"] for side in record["sides"].values() if side["fault"])
