import errno
import io
import os

import pytest

from unbeatable import InputError
from unbeatable.system import files
from unbeatable.system.files import read_lines, write_whole


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, failure):
    def fail(_):
        raise failure

    (file := tmp_path / "tree.svg").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(failure)):
        write_whole(file, "new")
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("tree.svg", "old")]


@pytest.mark.skipif(os.name != "posix", reason="it needs links and modes")
def test_a_link_and_a_mode_are_kept(tmp_path):
    (file := tmp_path / "real").write_text("old")
    file.chmod(0o640)
    (link := tmp_path / "link").symlink_to(file)
    write_whole(link, "new")
    assert link.is_symlink()
    assert (file.read_text(), file.stat().st_mode & 0o777) == (
        "new",
        0o640,
    )


class Pipe(io.RawIOBase):
    """Gives these chunks, one for each read. A read after the last would wait for ever."""

    def __init__(self, *chunks):
        self.chunks = list(chunks)

    def readable(self):
        return True

    def readinto(self, buffer):
        assert self.chunks, "the reader waits for input that is not coming"
        chunk = self.chunks.pop(0)
        buffer[: len(chunk)] = chunk
        return len(chunk)


def lines_from(*chunks):
    return read_lines(io.BufferedReader(Pipe(*chunks)), "the pipe")


def test_one_ctrl_d_ends_an_input_that_is_empty():
    assert list(lines_from(b"")) == []


def test_a_line_is_given_before_anything_after_it_is_read_or_refused():
    assert next(lines_from(b"one\n\0\n")) == "one"


def test_a_zero_byte_in_a_later_line_is_refused_without_waiting_for_more():
    with pytest.raises(InputError, match="line 2 has a zero byte"):
        list(lines_from(b"one\n", b"t\0\n"))


def test_a_byte_order_mark_may_arrive_before_its_text():
    text = "one\ntwo\n".encode("utf-16-le")
    assert list(lines_from(b"\xff\xfe", text, b"", b"")) == ["one", "two"]


def test_a_pipe_with_no_newline_is_refused_and_never_cut_in_mid_line(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="past the limit of 10 bytes"):
        next(lines_from(b"one\rtwo\rthree\r"))
