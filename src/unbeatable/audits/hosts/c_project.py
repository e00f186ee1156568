"""This module gathers the sources of a C or C++ program, and rewrites them for the audit."""

import os
import re
from pathlib import Path

from unbeatable.audits.hosts.tools import MAIN, replace_in_code, without_comments
from unbeatable.audits.workspaces.parts import absolute, text_of
from unbeatable.audits.workspaces.workspace import Workspace

_UNIT_SUFFIXES = ".c", ".cpp", ".cc", ".cxx"
"""A file with one of these suffixes is compiled by itself, unless another file includes it."""

_INCLUDE = re.compile(r'#\s*include\s*(["<])([^">\n]+)[">]')

_BRACKETS = r"[(\[](?:[^()\[\]\n]|[(\[](?:[^()\[\]\n]|[(\[][^()\[\]\n]*[)\]])*[)\]])*[)\]]"
"""This pattern matches a pair of brackets, with up to two more levels inside."""

_OPERAND = (
    rf"(?:\([\w ]+\) *(?=\w))?(?:static_cast<[\w: ]+>|\w+|{_BRACKETS})"
    rf"(?: *(?:{_BRACKETS}|(?:\.|->|::) *\w+))*+(?!\s*(?:[\w(\[.]|->|\+\+|--|<\w+>))"
)
"""This pattern matches the whole right operand of `%`, such as `9`, `(n + 1)` or `v.size()`."""

_RAND_BELOW = (
    r"(?P<before>(?:[=(\[,+?;{<&|-]|[^-]>|[^:]:|\breturn\b)\s*(?:\(int\) *)?)"
    rf"(?:(?:std)?::)?rand *\( *\) *(?:% *(?P<count>(?>{_OPERAND}))|& *1(?= *[;)]))"
)
"""This pattern matches `rand() % count` where no operator before it binds more tightly."""


class Project:
    """A project is the copy of a program's main file, and of the sources that go with that file."""

    def __init__(self, path: Path, workspace: Workspace) -> None:
        self.main = workspace.copy_program(path)
        self.include_folders: list[Path] = []
        self.units = [self.main]
        """These are the main file, and each source that is named like an included header."""
        self._top, self._path = workspace.path / "files", absolute(path)
        files = workspace.fence.files_of(self._path)
        self._sources = {each: text_of(each) for each in self._top.rglob("*") if _is_c(each)}
        self._originals = {
            place: each
            for each in filter(_is_c, [*files.rest, *files.nearby])
            if self._top in (place := self._place_of(each)).parents
        }
        """These sources lie in the program's folder, but are only copied if they are needed."""
        self._included: set[Path] = set()
        self._true_names: dict[str, str] = {}
        """This maps the name in an `#include` to the way in which its file's path is spelt."""
        self._follow(self.main)

    def _place_of(self, original: Path) -> Path:
        return absolute(self.main.parent / os.path.relpath(original, self._path.parent))

    def _text(self, file: Path) -> str:
        is_copied = file in self._sources
        return without_comments(
            self._sources[file] if is_copied else text_of(self._originals[file])
        )

    def _nearest_first(self, source: Path) -> list[Path]:
        def distance(file: Path) -> tuple[int, Path]:
            return len(Path(os.path.relpath(file, source.parent)).parts), file

        return sorted({*self._sources, *self._originals}, key=distance)

    def _follow(self, source: Path) -> None:
        """Copy a source, the headers that it includes, and the units that are named like those."""
        if source not in self._sources:
            self._sources[source] = text_of(self._originals[source])
        files = self._nearest_first(source)
        for bracket, name in _INCLUDE.findall(self._text(source)):
            header = absolute(source.parent / name)
            if header not in files:
                found = _named(name, files)
                if not found or (bracket == "<" and found[1] != name):
                    continue  # A program's own Time.h is not the library's <time.h>.
                header, self._true_names[name] = found
                self.include_folders.append(Path(header.as_posix().removesuffix(found[1])))
            if header not in self._included:
                self._included.add(header)
                self._follow(header)
                namesakes = (each for each in files if each.stem == header.stem)
                self._add_units([*filter(self._is_a_spare_unit, namesakes)][:1])

    def _is_a_spare_unit(self, file: Path) -> bool:
        is_used = file in self.units or file in self._included
        return file.suffix in _UNIT_SUFFIXES and not (is_used or MAIN.search(self._text(file)))

    def _add_units(self, units: list[Path]) -> None:
        self.units += units
        for unit in units:
            self._follow(unit)
        self.units = [each for each in self.units if each not in self._included]

    def add_related_units(self) -> bool:
        """Add each source that includes one of the program's headers. Say whether there was any."""
        headers = {each.name for each in self._included}
        related = [
            each
            for each in filter(self._is_a_spare_unit, self._nearest_first(self.main))
            if headers & {Path(name).name for _, name in _INCLUDE.findall(self._text(each))}
        ]
        self._add_units(related)
        return bool(related)

    def includes(self, *names: str) -> bool:
        """Say whether any source of the program includes one of these headers."""
        texts = map(self._text, [*self.units, *self._included])
        return any(name.lower() in names for text in texts for _, name in _INCLUDE.findall(text))

    def write(self, lists_choices: bool) -> None:
        """Write the sources to the copy. If it `lists_choices`, each `rand() % n` is rewritten."""
        for file, text in self._sources.items():
            code = replace_in_code(r"\bvoid(?=\s+main\s*\()", lambda _: "int", text)
            code = re.sub(r"(?i)<(windows|conio)\.h>", lambda found: found[0].lower(), code)
            code = _INCLUDE.sub(
                lambda found: found[0].replace(found[2], self._true_names.get(found[2], found[2])),
                code,
            )
            # On Windows, RAND_MAX is small enough for this sum. Here it would overflow.
            code = replace_in_code(r"\bRAND_MAX\s*\+\s*1(?![\w.])", lambda m: f"{m[0]}LL", code)
            if lists_choices:
                code = replace_in_code(_RAND_BELOW, _as_a_choice, code)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(code.encode("utf-8", "surrogateescape"))


def _named(name: str, files: list[Path]) -> tuple[Path, str] | None:
    """Return the first file whose path ends in an included name, and that end of its path.

    Windows and macOS ignore the case of a name, and Windows takes a backslash for a slash.
    """
    end = re.sub(r"^(\.\.?/)+", "", name.replace("\\", "/"))
    found = [each for each in files if each.as_posix().lower().endswith(f"/{end.lower()}")]
    file = min(found, key=lambda each: not each.as_posix().endswith(end), default=None)
    return (file, file.as_posix()[-len(end) :]) if file else None


def _is_c(file: Path) -> bool:
    return bool(re.fullmatch(r"(?i)\.[ch](pp|c|xx)?", file.suffix)) and file.is_file()


def _as_a_choice(found: re.Match[str]) -> str:
    count = found["count"] or "2"
    # A name may be a macro such as N * N, so the program's own `% name` is kept as well.
    kept = f" % {count}" if count.isidentifier() else ""
    return f"{found['before']}UNBEATABLE_BELOW({count}){kept}"
