"""This module stands in for tkinter, and keeps the widgets so that they can be read and clicked."""

import builtins
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from types import SimpleNamespace
from typing import Any

from unbeatable.audits.hosts.python.desktop import Desktop, Library, grids_in, point_of
from unbeatable.audits.hosts.python.stand_ins import StandIn

_CLICK = re.compile(r"<(Button(Press|Release)?(-1)?|1)>")
_TIMER_SECONDS, _MOST_TIMERS = 8, 300
"""After a click, timers run for this many seconds of the program's clock, or this many times."""

_MOST_CHANGES = 40
"""After a click, the board is looked at after this many changes of a widget."""

_IDLE_UPDATES = 200
"""A program is waiting for a click once it has updated an unchanged window this often."""

Action = Callable[[], object]


class Variable:
    _kind = "Variable"

    def __init__(self, master: object = None, value: Any = None, name: str = "") -> None:
        self._value = value
        self._watchers: list[Callable[..., object]] = []

    def get(self) -> Any:
        convert = {"I": int, "B": bool, "D": float}.get(self._kind[0], str)
        return convert() if self._value is None else convert(self._value)

    def set(self, value: object) -> None:
        self._value = value
        for watcher in self._watchers:
            watcher("", "", "write")

    def trace_add(self, mode: str, watcher: Callable[..., object]) -> None:
        self._watchers.append(watcher)

    trace = trace_add


class Widget:
    """This stands in for any widget. Its state is in `_tk`, out of a subclass's way."""

    _toolkit: "Toolkit"
    _kind = ""

    def __init__(self, master: Any = None, *more: Any, **options: Any) -> None:
        toolkit = self._toolkit
        is_window = self._kind in ("Tk", "", "Toplevel")
        master = master or options.get("parent")
        if not (is_window or isinstance(master, Widget)):
            master = toolkit.root()
        self.master = master
        self._tk = SimpleNamespace(options=options, bindings={}, items=[], entries={}, slot=None)
        self._tk.parent = master if isinstance(master, Widget) else None
        self._tk.slot = (len(toolkit.widgets),) if is_window or self._kind == "Menu" else None
        if self._kind == "OptionMenu" and more:
            options |= {"variable": more[0], "values": more[1:]}
        elif more and isinstance(more[0], dict):
            options |= more[0]
        toolkit.widgets.append(self)

    def __getattr__(self, name: str) -> Any:
        is_subclass = "_kind" not in vars(type(self))
        is_unset = name in self._toolkit.own_attributes and name not in ("title", "state", "size")
        if name.startswith("_") or (is_subclass and is_unset):
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        state, toolkit = self._tk, self._toolkit
        if name.startswith("create_"):
            return lambda *place, **_: state.items.append((name, place)) or len(state.items)
        if name.startswith("add_"):
            return lambda *_, **entry: state.entries.update({entry.get("label"): entry})
        if size := re.fullmatch("winfo_(?:req|screen)?(width|height)", name):
            return lambda: state.options.get(size[1], 600)
        if re.fullmatch(r"\w+_(forget|remove)|withdraw", name):
            return partial(setattr, state, "slot", None)
        return toolkit.functions.get(name) or StandIn("widget")

    def configure(self, given: Any = None, **options: Any) -> None:
        self._tk.options |= (given if isinstance(given, dict) else {}) | options
        if {"text", "image"} & {*options}:
            self._toolkit.note_a_change()

    config = configure

    def __setitem__(self, name: str, value: object) -> None:
        Widget.configure(self, **{name: value})

    def cget(self, name: str) -> Any:
        variable = self._tk.options.get("textvariable")
        if name == "text" and isinstance(variable, Variable):
            return variable.get()
        return self._tk.options.get(name, "normal" if name == "state" else "")

    __getitem__ = cget

    def grid(self, *_: object, row: int | None = None, column: int = 0, **more: int) -> None:
        self._tk.slot = (
            (99 + next(_order) if row is None else int(row)),
            int(more.get("col", column)),
        )

    def place(self, *_: object, **at: float) -> None:
        self._tk.slot = at.get("y", 0) + at.get("rely", 0), at.get("x", 0) + at.get("relx", 0)

    def pack(self, *_: object, **__: object) -> None:
        self._tk.slot = self._tk.slot or (next(_order),)

    deiconify = pack

    def grid_info(self) -> dict[str, int]:
        return dict(zip(("row", "column"), self._tk.slot or (), strict=False))

    def winfo_children(self) -> list["Widget"]:
        return [each for each in self._toolkit.widgets if each._tk.parent is self]

    def destroy(self) -> None:
        for child in Widget.winfo_children(self):
            Widget.destroy(child)
        self._toolkit.glance()
        self._toolkit.widgets = [each for each in self._toolkit.widgets if each is not self]

    def bind(self, event: str, handler: Any = None, *_: object, **__: object) -> None:
        if _CLICK.fullmatch(event):
            self._tk.bindings[event] = handler

    def unbind(self, event: str, *_: object) -> None:
        self._tk.bindings.pop(event, None)

    def get(self, *_: object) -> Any:
        variable = self._tk.options.get("variable") or self._tk.options.get("textvariable")
        return variable.get() if variable else self._tk.options.get("chosen", "")

    def set(self, value: object, *_: object) -> None:
        self._tk.options["chosen"] = value
        if variable := self._tk.options.get("variable") or self._tk.options.get("textvariable"):
            variable.set(value)

    def invoke(self) -> None:
        _press(self._tk.options, self._kind == "Checkbutton")


_order = count()


def _press(options: dict[str, Any], toggles: bool = False) -> None:
    if options.get("state") == "disabled":
        return
    if variable := options.get("variable"):
        variable.set(not variable.get() if toggles else options.get("value", options.get("label")))
    if command := options.get("command"):
        command()


def _choose(widget: Widget, value: object) -> None:
    Widget.set(widget, value)
    if command := widget._tk.options.get("command"):
        command(value)


def _path(widget: Widget | None) -> tuple[Any, ...] | None:
    """Return the slots that lead from the window down to a widget, or None if it is hidden."""
    if widget is None:
        return ()
    outer = _path(widget._tk.parent) if widget._kind != "Toplevel" else ()
    return None if outer is None or widget._tk.slot is None else (*outer, widget._tk.slot)


def _shown(widget: Widget) -> str:
    image = widget._tk.options.get("image")
    drawn = " ".join(sorted({kind for kind, _ in widget._tk.items}))
    return str(Widget.cget(widget, "text")).strip() or (f"image {id(image)}" if image else drawn)


def _is_clickable(widget: Widget) -> bool:
    return bool(widget._tk.options.get("command") or widget._tk.bindings)


class Toolkit:
    """A toolkit holds the widgets and timers of one run of a program."""

    def __init__(self, desktop: Desktop) -> None:
        self.widgets: list[Widget] = []
        self.own_attributes = desktop.source.assigned_attributes
        self.functions: dict[str, Any] = {
            "mainloop": self._main_loop,
            "wait_window": self._main_loop,
            "quit": lambda: setattr(self, "_has_quit", True),
            "after": self._after,
            "after_idle": partial(self._after, 0),
            "after_cancel": lambda number: self._timers.pop(number, None),
            "update": self._update,
        }
        self._desktop = desktop
        self._timers: dict[int, tuple[float, Action]] = {}
        self._cell_paths: list[Any] = []
        self._has_quit = False
        self._classes: dict[str, type] = {}
        self._changes = self._idle_updates = 0
        self._is_busy = False

    def modules(self) -> dict[str, Any]:
        source = self._desktop.source
        boxes = dict.fromkeys(["showinfo", "showwarning", "showerror"], self._tell)
        boxes |= dict.fromkeys(["askyesno", "askokcancel", "askyesnocancel"], self._ask)
        boxes["askquestion"] = lambda *a, **k: "yes" if self._ask(*a, **k) else "no"
        entries = {
            "askstring": lambda title, prompt, **_: input(prompt),
            "askinteger": lambda title, prompt, **_: int(input(prompt)),
        }
        inner = {
            "messagebox": Library("tkinter.messagebox", boxes, source),
            "simpledialog": Library("tkinter.simpledialog", entries, source),
            "ttk": Library("tkinter.ttk", {}, source, self._member),
        }
        members = inner | {"mainloop": self._main_loop, "TclError": RuntimeError}
        outer = {
            name: Library(name, members, source, self._member)
            for name in ("tkinter", "customtkinter")
        }
        return outer | {module.__name__: module for module in inner.values()}

    def _member(self, name: str) -> Any:
        if name.isupper():
            return name.lower()
        if not name[0].isupper():
            return None
        if name not in self._classes:
            base = Variable if name.endswith(("Var", "Variable")) else Widget
            kind = name.removeprefix("CTk").replace("RadioB", "Radiob").replace("Box", "box")
            self._classes[name] = type(name, (base,), {"_kind": kind, "_toolkit": self})
        return self._classes[name]

    def root(self) -> Any:
        return self.widgets[0] if self.widgets else self._member("Tk")()

    def _tell(self, *words: object, **named: object) -> Any:
        self.glance()
        vars(builtins)["print"](*words, *named.values())
        return "ok"

    def _ask(self, *words: object, **named: object) -> Any:
        self._tell(*words, **named)
        return self._desktop.next_key(["Yes", "No"]) == "Yes"

    def _after(self, milliseconds: float, action: Any = None, *arguments: object) -> int:
        number = next(_order)
        if action:
            due = self._desktop.skipped_seconds + milliseconds / 1000
            self._timers[number] = due, partial(action, *arguments)
        return number

    def note_a_change(self) -> None:
        """Look at the board after a widget has changed, unless a search is making the changes."""
        self._changes, self._idle_updates = self._changes + 1, 0
        if self._changes <= _MOST_CHANGES:
            self.glance()

    def glance(self) -> None:
        cells = self._cells()
        self._desktop.glance({"widgets": [*map(_shown, cells)]} if cells else None)

    def _visible(self) -> dict[Any, Widget]:
        """Return the visible widgets by path. A later widget covers an earlier one in its slot."""
        return {path: each for each in self.widgets if (path := _path(each))}

    def _cells(self) -> list[Widget]:
        """Return the board's nine widgets, row by row, or [] if no board is visible.

        The board is found as nine clickable widgets with at most one character each. Its slots are
        remembered, since the program may replace or disable the widgets in them.
        """
        visible = self._visible()
        blank = [
            path
            for path, each in visible.items()
            if _is_clickable(each) and len(str(Widget.cget(each, "text")).strip()) <= 1
            if each._kind not in ("Radiobutton", "OptionMenu", "Scale")
        ]
        rows = Counter((*path[:-1], path[-1][0]) for path in blank)
        if len(blank) > 9 and [*rows.values()].count(3) == 3:
            blank = [path for path in blank if rows[*path[:-1], path[-1][0]] == 3]
        for depth in () if self._cell_paths and {*self._cell_paths} <= {*visible} else (1, 2, 3):
            groups = ([p for p in blank if p[:-depth] == path[:-depth]] for path in blank)
            if nine := next((group for group in groups if len(group) == 9), None):
                self._cell_paths = sorted(nine)
                break
        cells = [visible[path] for path in self._cell_paths if path in visible]
        return cells if len(cells) == 9 else []

    def _controls(self) -> Iterator[tuple[str, Action]]:
        cells = self._cells()
        for widget in self._visible().values():
            options = widget._tk.options
            for value in options.get("values", ()):
                yield str(value), partial(_choose, widget, value)
            for label, entry in widget._tk.entries.items():
                if "menu" not in entry and label:
                    yield str(label), partial(_press, entry)
            if widget._kind in ("Scale", "Spinbox", "Slider") and "to" in options:
                yield "hardest", partial(_choose, widget, options["to"])
            elif "button" in widget._kind.lower() and widget not in cells and _shown(widget):
                yield _shown(widget), partial(self._click, widget)

    def _click(self, widget: Widget, x: int = 5, y: int = 5) -> None:
        event = SimpleNamespace(widget=widget, x=x, y=y, num=1)
        for _, handler in sorted(
            widget._tk.bindings.items(), key=lambda each: "Release" in each[0]
        ):
            handler(event)
        Widget.invoke(widget)

    def _main_loop(self, window: object = None) -> None:
        """Handle clicks until the program quits, or until all windows or `window` are destroyed."""
        self._has_quit = False
        while self._run_timers() and (not isinstance(window, Widget) or window in self.widgets):
            self._take_a_key()

    def _update(self) -> None:
        """Look at the board. A program that keeps calling this has its own event loop."""
        self._idle_updates += 1
        if self._idle_updates <= _MOST_CHANGES:
            self.glance()
        elif self._idle_updates > _IDLE_UPDATES and not self._is_busy:
            if not self._run_timers():
                raise SystemExit
            self._take_a_key()

    def _take_a_key(self) -> None:
        """Wait for the next click, and run what the program has bound to it."""
        self.glance()
        cells, controls = self._cells(), dict(self._controls())
        visible = list(self._visible().values())
        canvas = next((each for each in visible[::-1] if each._kind == "Canvas"), None)
        target = next((each for each in (canvas, *visible) if each and each._tk.bindings), None)
        grids = [[f"#{cell}" for cell in range(9)]] if cells else []
        if canvas and target and not cells:
            size = (float(canvas._tk.options.get(side, 300)) for side in ("width", "height"))
            lines = [at for kind, at in canvas._tk.items if kind == "create_line" and len(at) == 4]
            grids = [*grids_in(next(size), next(size), lines)]
        key = self._desktop.next_key([*controls], grids)
        self._changes = self._idle_updates = 0
        if key in controls:
            self._run(controls[key])
        elif key.startswith("#") and cells:
            self._run(partial(self._click, cells[int(key[1:])]))
        elif key.startswith("@") and target:
            self._run(partial(self._click, target, *point_of(key)))

    def _run_timers(self) -> bool:
        """Run the timers that are due soon, and say whether the program is still running."""
        end = self._desktop.skipped_seconds + _TIMER_SECONDS
        for _ in range(_MOST_TIMERS):
            first = min(self._timers, key=lambda number: self._timers[number][0], default=None)
            if first is None or self._timers[first][0] > end:
                break
            due, action = self._timers.pop(first)
            self._desktop.skipped_seconds = max(due, self._desktop.skipped_seconds)
            self.glance()
            self._run(action)
        return bool(self.widgets) and not self._has_quit

    def _run(self, action: Action) -> None:
        was_busy, self._is_busy = self._is_busy, True
        try:
            action()
        except Exception as error:
            self._desktop.report(error)
        finally:
            self._is_busy = was_busy
