"""This module stands in for pygame. It records where text and shapes go, and sends clicks."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any
from zlib import crc32

from unbeatable.audits.hosts.python.desktop import Desktop, Library, grids_in, point_of, points
from unbeatable.audits.hosts.python.stand_ins import StandIn

_IDLE_FRAMES, _FRAME_SECONDS = 12, 0.25
"""After a click, the program gets this many frames. Each adds this many seconds to its clock."""

_SHARES_ACROSS = {"x": 0, "left": 0, "centerx": 0.5, "right": 1}
_SHARES_DOWN = {"y": 0, "top": 0, "centery": 0.5, "bottom": 1}
_PAIRS = {
    "center": ("centerx", "centery"),
    "size": ("w", "h"),
    **{
        f"{down}{across}": (across, down)
        for down in ("top", "bottom")
        for across in ("left", "right")
    },
    **{f"mid{down}": ("centerx", down) for down in ("top", "bottom")},
    **{f"mid{across}": (across, "centery") for across in ("left", "right")},
}


def _numbers(*given: Any) -> list[float]:
    """Flatten the numbers that pygame takes singly, in pairs or as a rectangle into one list."""
    return [n for each in given for n in (_numbers(*each) if hasattr(each, "__iter__") else [each])]


class Rect:
    def __init__(self, *given: Any) -> None:
        vars(self).update(zip("xywh", map(int, _numbers(*given)), strict=True))

    def __getattr__(self, name: str) -> Any:
        if name in _PAIRS:
            return tuple(getattr(self, each) for each in _PAIRS[name])
        if name in ("width", "height"):
            return vars(self)[name[0]]
        for shares, start, size in (_SHARES_ACROSS, "x", "w"), (_SHARES_DOWN, "y", "h"):
            if name in shares:
                return vars(self)[start] + int(vars(self)[size] * shares[name])
        if name.startswith("__"):
            raise AttributeError(name)
        return lambda *_, **__: Rect(self)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _PAIRS:
            for each, part in zip(_PAIRS[name], value, strict=True):
                setattr(self, each, part)
        elif name in _SHARES_ACROSS or name in _SHARES_DOWN:
            vars(self)["x" if name in _SHARES_ACROSS else "y"] += int(value) - getattr(self, name)
        else:
            vars(self)[name[0] if name in ("width", "height") else name] = value

    def __iter__(self) -> Iterator[int]:
        return iter((self.x, self.y, self.w, self.h))

    def __getitem__(self, index: int) -> int:
        return int([*self][index])

    def move(self, *by: Any) -> "Rect":
        across, down = _numbers(*by)
        return Rect(self.x + across, self.y + down, self.size)

    def collidepoint(self, *point: Any) -> bool:
        x, y = _numbers(*point)
        return bool(self.left <= x < self.right and self.top <= y < self.bottom)


class Surface:
    def __init__(self, size: Any = (100, 100), *_: object, text: str = "", **__: object) -> None:
        self._area, self._text = Rect(0, 0, size), text
        self._labels: dict[str, tuple[int, int]] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("get_width", "get_height", "get_size"):
            return lambda: getattr(self._area, name[4:])
        return lambda *_, **__: self

    def get_rect(self, **places: Any) -> Rect:
        area = Rect(self._area)
        for name, value in places.items():
            setattr(area, name, value)
        return area

    def fill(self, colour: object, area: object = None, *_: object) -> None:
        if area is None:
            self._labels.clear()

    def blit(self, source: Any, place: Any = (0, 0), *_: object, **__: object) -> Rect:
        if not isinstance(source, Surface):
            return Rect(0, 0, 0, 0)
        area = Rect(_numbers(place)[:2], source._area.size)
        if len(source._text) > 0:
            self._labels[source._text] = area.center
        self._labels |= {text: (x + area.x, y + area.y) for text, (x, y) in source._labels.items()}
        return area


class Font(StandIn):
    def __init__(self, name: object = None, size: int = 20, *_: object, **__: object) -> None:
        super().__init__("pygame.font")
        self._size = size

    def size(self, text: str) -> tuple[float, float]:
        return len(text) * self._size / 2, self._size

    def render(self, text: str, *_: object, **__: object) -> Surface:
        return Surface(self.size(text), text=text.strip())


def _constant(name: str) -> int | None:
    return crc32(name.encode()) if name.isupper() or name.startswith("K_") else None


class Display:
    """A display holds the window and the mouse of one run of a program."""

    def __init__(self, desktop: Desktop) -> None:
        self._desktop = desktop
        self._screen = Surface()
        self._lines: dict[Sequence[float], None] = {}
        self._boxes: dict[tuple[int, ...], None] = {}
        self._frames: deque[str] = deque([""] * _IDLE_FRAMES)
        self._timers: dict[int, int] = {}
        self._mouse, self._is_pressed = (0, 0), False

    def modules(self) -> dict[str, Any]:
        def first(*_: object, **__: object) -> Any:
            return (self._events() or [SimpleNamespace(type=0)])[0]

        def glance(*_: object) -> None:
            self._desktop.glance()

        def pause(milliseconds: float) -> None:
            self._desktop.glance()
            self._desktop.skipped_seconds += milliseconds / 1000

        def resized(surface: object, size: Any, *_: object) -> Surface:
            return Surface(size)

        parts: dict[str, dict[str, Any]] = {
            "display": {
                "set_mode": self._open,
                "get_surface": lambda: self._screen,
                "flip": glance,
                "update": glance,
            },
            "event": {"get": self._events, "wait": first, "poll": first},
            "mouse": {
                "get_pos": lambda: self._mouse,
                "get_pressed": lambda *_, **__: (self._is_pressed, False, False),
            },
            "key": {"get_pressed": Counter},
            "draw": {"line": self._line, "rect": self._box},
            "font": {"Font": Font, "SysFont": Font},
            "image": {"load": lambda *_: Surface()},
            "transform": {"scale": resized, "smoothscale": resized},
            "time": {
                "wait": pause,
                "delay": pause,
                "get_ticks": lambda: int(self._desktop.skipped_seconds * 1000),
                "set_timer": lambda kind, every, *_, **__: self._timers.update({kind: every}),
            },
            "locals": {"Rect": Rect},
        }
        source = self._desktop.source
        inner = {
            name: Library(f"pygame.{name}", each, source, _constant) for name, each in parts.items()
        }
        members: dict[str, Any] = inner | {"Rect": Rect, "Surface": Surface, "error": RuntimeError}
        members |= {name: StandIn(f"pygame.{name}") for name in ("init", "mixer", "Color")}
        outer = Library("pygame", members, source, _constant)
        return {module.__name__: module for module in (outer, *inner.values())}

    def _open(self, size: Any = (600, 600), *_: object, **__: object) -> Surface:
        self._screen = Surface(size)
        return self._screen

    def _line(self, surface: object, colour: object, *ends: Any, **named: Any) -> None:
        with suppress(KeyError):
            self._lines[*_numbers(*ends[:2] or (named["start_pos"], named["end_pos"]))] = None

    def _box(self, surface: object, colour: object, rect: Any, *_: object, **__: object) -> Rect:
        self._boxes[*(area := Rect(rect))] = None
        return area

    def _grids(self) -> Iterator[list[str]]:
        for size, times in Counter(box[2:] for box in self._boxes).items():
            centres = [Rect(box).center for box in self._boxes if box[2:] == size]
            xs, ys = (sorted({*each}) for each in zip(*centres, strict=True))
            if times == 9 and len(xs) == 3 == len(ys):
                yield points(xs, ys)
        yield from grids_in(self._screen._area.w, self._screen._area.h, [*self._lines])

    def _events(self, *_: object, **__: object) -> list[SimpleNamespace]:
        """Return the next frame's events. A click takes three frames: move, press and release."""
        if not self._frames:
            labels = self._screen._labels
            key = self._desktop.next_key([*labels], [*self._grids()])
            self._mouse = labels.get(key) or (point_of(key) if key.startswith("@") else (0, 0))
            self._frames += ["MOUSEMOTION", "MOUSEBUTTONDOWN", "MOUSEBUTTONUP"] + [
                ""
            ] * _IDLE_FRAMES
        name = self._frames.popleft()
        self._is_pressed = name == "MOUSEBUTTONDOWN"
        self._desktop.skipped_seconds += _FRAME_SECONDS
        kinds = [_constant(name)] if name else [kind for kind, on in self._timers.items() if on]
        return [SimpleNamespace(type=kind, pos=self._mouse, button=1) for kind in kinds]
