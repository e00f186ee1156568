"""This module builds a Java program, together with its host, `native/Host.java`."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from unbeatable.audits.findings import Fault, NoBotError
from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.tools import (
    MAIN,
    NATIVE,
    access_to,
    does_not_compile,
    errors_of,
    find_tool,
    first_error,
    needs_another_build,
    replace_in_code,
    require_a_working_tool,
    require_main,
    without_comments,
)
from unbeatable.audits.workspaces.parts import absolute, java_package, text_of
from unbeatable.audits.workspaces.workspace import Workspace

_CLASS = r"(?<![\w.])(?:java\.[a-z.]+)?"
"""This pattern matches the start of a library class's name, with or without its package."""

_REWRITES = {
    "System": {
        rf"{_CLASS}System\s*\.\s*(console|exit)\b": r"unbeatable.Host.\1",
        rf"{_CLASS}System\s*\.\s*(currentTimeMillis|nanoTime)\b": r"unbeatable.Randomness.\1",
    },
    "Console": {rf"{_CLASS}Console(?=\s+\w+\s*=\s*unbeatable)": "unbeatable.Host.Console"},
    "Thread": {rf"{_CLASS}(?:Thread|TimeUnit\.\w+)\s*\.\s*sleep\b": "unbeatable.Host.sleep"},
    "Math": {
        r"\(int\)\s*\(Math\.random\(\)\s*\*(?=\s*\d+\))": "unbeatable.Randomness.choose(",
        rf"{_CLASS}Math\s*\.\s*random\b": "unbeatable.Randomness.random",
    },
    "Random": {
        rf"\b(new\s+){_CLASS}Random(?=\s*\((?!\s*\d))": r"\1unbeatable.Randomness",
        rf"\b(extends\s+){_CLASS}Random\b": r"\1unbeatable.Randomness",
        rf"{_CLASS}Random(?=::new)": "unbeatable.Randomness",
    },
    **{
        name: {rf"{_CLASS}{name}\b": "unbeatable.Randomness"}
        for name in ("SecureRandom", "SplittableRandom", "ThreadLocalRandom")
    },
    "RandomGenerator": {
        rf"{_CLASS}RandomGenerator\s*\.\s*(?:of|getDefault)\b": "unbeatable.Randomness.getInstance"
    },
    "UUID": {rf"{_CLASS}UUID\s*\.\s*randomUUID\b": "unbeatable.Randomness.randomUUID"},
    "Collections": {rf"{_CLASS}Collections\s*\.\s*shuffle\b": "unbeatable.Randomness.shuffle"},
    "Date": {
        rf"({_CLASS}(?:Instant|LocalTime|LocalDateTime)\.now\(\)|\bnew {_CLASS}Date\(\))": (
            r"unbeatable.Randomness.clock(\1)"
        )
    },
}
"""Each of the library's classes has patterns for some of its uses, and what replaces each use."""

_COMPILER_FLAGS = (
    *("-encoding", "UTF-8", "-nowarn", "-proc:none", "-XDstringConcat=inline"),
    *("-Xmaxerrs", "40"),  # Only the last lines of a long message would be kept.
    "-J-XX:TieredStopAtLevel=1",
)

_MACHINE_FLAGS = (
    "-Djava.awt.headless=true",
    "-XX:+UseSerialGC",
    "-XX:TieredStopAtLevel=1",
    "-XX:-UsePerfData",
)

_SAMPLE = "record Sample(int size) {}\n"
"""A compiler that can't build this is older than Java 16, and may reject a sound program."""

_MISSING_IMPORT = re.compile(
    r"error: (?:package \S+ does not exist|cannot find symbol)\n"
    r"\s*import\s+(?:static\s+)?([\w.]+\w)"
)
_NEWER_JAVA = re.compile(
    r"preview (feature|API)|not supported in -source|symbol: +variable IO\b"
    r"|symbol: +method (get|add|remove)(First|Last)\(.*\n.*\b(Array)?List<"
)
"""A compiler has one of these in its message if the program was written for a later Java."""

_DECLARED = re.compile(r"\b(?:class|interface|enum|record)\s+(\w+)")
_TOP_LEVEL = re.compile(rf"(?m)^(?:final\s+|abstract\s+)?{_DECLARED.pattern}")
_IMPORTED = re.compile(r"\bimport\s+[\w.]*\.(\w+)\s*;")


def launcher_for_java(path: Path, workspace: Workspace) -> Launcher:
    require_main(path)
    javac, java = (find_tool("to play Java, the audit", name) for name in ("javac", "java"))
    copy, classes = workspace.copy_program(path), workspace.path / "classes"
    text = without_comments(text_of(copy))
    if public := re.search(r"(?m)^public\s+(?:final\s+)?class\s+(\w+)", text):
        copy = copy.replace(copy.with_name(f"{public[1]}.java"))  # The file may have been renamed.
    before_main = text[: found.start()] if (found := MAIN.search(text)) else text
    named = re.findall(r"(?m)^(?:public\s+|final\s+)*class\s+(\w+)", before_main)
    name = ".".join(filter(None, [java_package(path), named[-1] if named else copy.stem]))
    classes.mkdir()
    _compile(javac, [copy, *_files_of_other_classes(path, copy, workspace)], classes, workspace)
    (own := workspace.path / "host").mkdir()
    (classes / "unbeatable").rename(own / "unbeatable")
    folders = f"-Djava.io.tmpdir={workspace.path}", f"-Duser.home={workspace.path}"
    host = "-cp", str(own), "unbeatable.Host", str(classes), name
    return Launcher((java, *_MACHINE_FLAGS, *folders, *host), copy.parent, access=access_to(java))


def _files_of_other_classes(path: Path, copy: Path, workspace: Workspace) -> list[Path]:
    """Copy the sources that the compiler would not find by itself, and return them.

    The compiler misses a class in a file of another name, and any file that lies outside the
    folder of its package.
    """
    files = workspace.fence.files_of(path := absolute(path))
    beside = {
        copy.with_name(each.name): each
        for each in (*files.own, *files.rest, *files.nearby)
        if each.suffix == ".java" and each.parent == path.parent and each != path
    }
    texts = {file: without_comments(text_of(each)) for file, each in beside.items()}
    stems = {file.stem for file in texts}
    used, given = [copy], list[Path]()
    texts[copy] = without_comments(text_of(copy))
    for file in used:
        own = {*_DECLARED.findall(texts[file]), *_IMPORTED.findall(texts[file])}
        words = set(re.findall(r"(?<![\w.])[A-Z]\w*", texts[file])) - own
        used += [each for each in beside if each.stem in words and each not in used]
        for name in sorted(words - stems):
            homes = [each for each in (*used, *beside) if name in _TOP_LEVEL.findall(texts[each])]
            if homes and homes[0] not in (copy, *given):
                given.append(homes[0])
                used += [] if homes[0] in used else homes[:1]
    for file in used:
        if not file.exists():
            file.write_bytes(beside[file].read_bytes())
    is_in_place = path.parent.as_posix().endswith(java_package(path).replace(".", "/"))
    return given if is_in_place else used[1:]


def _compile(javac: str, units: list[Path], classes: Path, workspace: Workspace) -> None:
    """Compile the program's rewritten sources and its host, or raise `NoBotError`.

    The first of the `units` is the main file.
    """
    main = units[0]
    sources = {
        each: text_of(each).encode("utf-8", "replace").decode()
        for each in (workspace.path / "files").rglob("*.java")
    }
    code = without_comments("\n".join(sources.values()))
    own_classes = set(_DECLARED.findall(code))
    for file, text in sources.items():
        file.write_text(_rewritten(text, own_classes), "utf-8")
    roots = os.pathsep.join(str(each) for each in main.parents if workspace.path in each.parents)
    # The class path is set so that no class file which was handed in is used in place of a source.
    paths = "-d", str(classes), "-cp", str(classes), "-sourcepath", roots
    command = [javac, *_COMPILER_FLAGS, *paths, *(each.name for each in units)]
    host = map(str, sorted(NATIVE.glob("*.java")))
    if not (failure := errors_of([*command, *host], main.parent, workspace)):
        return
    for file, text in sources.items():
        file.write_text(text, "utf-8")
    errors = errors_of(command, main.parent, workspace)  # These quote the program's own lines.
    (sample := workspace.path / "Sample.java").write_text(_SAMPLE)
    require_a_working_tool([javac, sample.name], "a current JDK", workspace)
    if not errors:
        reason = "it builds by itself, but not with the code by which the audit plays it"
        raise _needs_a_jar(reason, failure)
    raise _why_not(errors, java_package(main), own_classes)


def _rewritten(source: str, own_classes: Collection[str]) -> str:
    """Return a source in which the host's methods replace some of the library's."""
    for name, rewrites in _REWRITES.items():
        is_imported = re.search(rf"\bimport\s+java\.[\w.]*\b{name}\s*;", source)
        for pattern, template in rewrites.items():
            # Where the program has its own class of this name, only the full name is the library's.
            is_hidden = name in own_classes and not is_imported
            wanted = pattern.replace(_CLASS, _CLASS.removesuffix("?")) if is_hidden else pattern
            source = _replaced(wanted, template, source)
    for name in set(re.findall(r"\bmain\s*\([^()]*?(\w+)[\s\[\]]*\)", source)):
        uses = rf"(?<![\w.]){name}(?=\s*(?:\[\s*[^\s\]]|\.\s*length\b))"
        source = _replaced(uses, r"unbeatable.Host.arguments(\g<0>)", source)
    return source


def _replaced(pattern: str, template: str, source: str) -> str:
    return replace_in_code(pattern, lambda found: found.expand(template), source)


def _why_not(errors: str, package: str, own_classes: Collection[str]) -> NoBotError:
    """Return the reason for a compiler's errors, given the program's package and its classes."""

    def is_own(found: re.Match[str]) -> bool:
        return found[1].split(".")[:2] == package.split(".")[:2]

    if missing := min(_MISSING_IMPORT.finditer(errors), key=is_own, default=None):
        errors = errors[errors.rfind("\n", 0, missing.start()) + 1 :]
        if missing[1].startswith("javafx."):
            message = "it opens a Java window, which the audit can't click, and it needs JavaFX"
            return NoBotError(Fault("unclear", message, first_error(errors)))
        place = "among" if is_own(missing) else "in the JDK, nor among"
        reason = f"it imports {missing[1]}, which is not {place} the files that the audit copied"
        return _needs_a_jar(reason, errors)
    has_no_class = not own_classes and "class, interface, enum, or record expected" in errors
    if has_no_class or _NEWER_JAVA.search(first_error(errors)):
        message = "it seems to need a newer Java. Install a current JDK, and run the audit again"
        return NoBotError(Fault("unclear", message, first_error(errors)))
    return does_not_compile(errors)


def _needs_a_jar(reason: str, errors: str) -> NoBotError:
    return needs_another_build(reason, errors, "java -jar game.jar")
