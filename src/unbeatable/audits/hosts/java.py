"""Builds Java."""

import os
import re
from pathlib import Path

from unbeatable.audits.hosts.host import Launcher
from unbeatable.audits.hosts.tools import (
    MAIN,
    NATIVE,
    access_to,
    build,
    doubt_about,
    find_tool,
    require_main,
)
from unbeatable.audits.workspaces.parts import java_package, text_of
from unbeatable.audits.workspaces.workspace import Workspace

_IN_JAVA = {
    r"\bSystem\s*\.\s*console\b": "console",
    r"(?<![\w.])(java\.io\.)?Console(?=\s+\w+\s*=\s*unbeatable)": "Console",
    r"\(int\)\s*(?=\(Math\.random\(\)\s*\*\s*\d+\))\(Math\.random\(\)\s*\*": "choose(",
    r"\bSystem\s*\.\s*exit\b": "exit",
    r"\b(Thread|(java\.util\.concurrent\.)?TimeUnit\.\w+)\s*\.\s*sleep\b": "sleep",
    r"\b(java\.lang\.)?Math\s*\.\s*random\b": "random",
    r"\bnew\s+(java\.util\.)?Random\b(?=\s*\((?!\s*\d))": "generator",
    r"\bThreadLocalRandom\.current(?=\(\)\.next(Boolean\(|Double\(\)|Int\([^,]*\)))": "generator",
    r"\b(java\.util\.)?Collections\s*\.\s*shuffle\b": "shuffle",
}
"""What is sent to `Host.java`, and the name of its method there."""


def launcher_for_java(path: Path, workspace: Workspace) -> Launcher:
    require_main(path)
    javac, java = (find_tool("to play Java, the audit", name) for name in ("javac", "java"))
    copy, classes = workspace.copy_program(path), workspace.path / "classes"
    for source in (workspace.path / "files").rglob("*.java"):
        text = text_of(source).encode("utf-8", "replace").decode()
        for pattern, method in _IN_JAVA.items():
            text = re.sub(pattern, f"unbeatable.Host.{method}", text)
        source.write_text(text, "utf-8")
    text, package = text_of(copy), java_package(path)
    if public := re.search(r"(?m)^public\s+(?:final\s+)?class\s+(\w+)", text):
        copy = copy.replace(copy.with_name(f"{public[1]}.java"))  # It may have been renamed.
    main = MAIN.search(text)
    assert main
    named = re.findall(r"(?m)^(?:public\s+|final\s+)*class\s+(\w+)", text[: main.start()])
    name = ".".join(filter(None, [package, named[-1] if named else copy.stem]))
    sources = os.pathsep.join(
        str(each) for each in copy.parents[:4] if workspace.path in each.parents
    )
    flags = (
        "-encoding",
        "UTF-8",
        "-nowarn",
        "-proc:none",
        "-XDstringConcat=inline",
        "-J-XX:TieredStopAtLevel=1",
    )
    # The class path is set so that no class file which was handed in is used in place of a source.
    paths = "-d", str(classes), "-cp", str(classes), "-sourcepath", sources
    classes.mkdir()
    build([javac, *flags, *paths, copy.name, str(NATIVE / "Host.java")], copy.parent, workspace)
    (own := workspace.path / "host").mkdir()
    (classes / "unbeatable").rename(own / "unbeatable")
    flags_ = (
        "-Djava.awt.headless=true",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        f"-Djava.io.tmpdir={workspace.path}",
        f"-Duser.home={workspace.path}",
    )
    command = java, *flags_, "-cp", str(own), "unbeatable.Host", str(classes), name
    doubt = doubt_about([*(workspace.path / "files").rglob("*.java")])
    return Launcher(command, copy.parent, doubt=doubt, access=access_to(java))
