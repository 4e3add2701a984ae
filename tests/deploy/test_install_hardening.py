"""The default build is hardened, and its flags give way to other kinds of build."""

import re

import pytest

from deploy.installing import run
from support.server import BINARY, REPOSITORY, is_sanitized

FORTIFIED = re.compile(r"\b__\w+_chk\b")


@pytest.mark.skipif(is_sanitized(), reason="the sanitizers take fortify's place")
def test_the_binary_is_hardened():
    headers = run("readelf", "--wide", "--program-headers", "--dynamic", "--dyn-syms", BINARY)
    assert re.search(r"FLAGS_1.* NOW PIE", headers)
    assert "GNU_RELRO" in headers
    assert re.search(r"GNU_STACK.* RW ", headers)
    assert "__stack_chk_fail" in headers
    assert FORTIFIED.search(headers)


@pytest.mark.parametrize(
    ("setting", "is_fortified"),
    [
        ("CFLAGS=-O2 -g", True),
        ("CFLAGS=-O2 -O0", False),
        ("CFLAGS=-g", False),
        ("SANITIZE=address,undefined", False),
        # What Ubuntu's compiler does unasked, and what dpkg-buildflags and rpm pass.
        ("CC=cc -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=3", True),
        ("CPPFLAGS=-D_FORTIFY_SOURCE=3", True),
        ("CFLAGS=-O2 -Wp,-U_FORTIFY_SOURCE,-D_FORTIFY_SOURCE=3", True),
    ],
)
def test_other_flags_compile_without_a_warning(tmp_path, setting, is_fortified):
    target = tmp_path / "obj/src/base/error.o"
    usual = (f"BUILD={tmp_path}", "CFLAGS=-O2", "SANITIZE=")
    assert run("make", "--silent", "-C", REPOSITORY, *usual, setting, target) == ""
    assert bool(FORTIFIED.search(run("readelf", "--wide", "--syms", target))) == is_fortified
