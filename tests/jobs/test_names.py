"""Functions get the names that their programmers gave them."""

import re
import shutil

import pytest

from harness import TESTS, need

INLINED = ("main", "geometry::measure<geometry::Circle>",
           "geometry::Circle::sweep")


def hottest_stack(site, executable):
    site.run(site.hpcprof, "-F", "250", executable)
    stacks = site.folded()
    return max((stack for stack in stacks if stack[-1] != "[off-cpu]"),
               key=stacks.get)


@pytest.mark.parametrize("flags", [(), ("-gdwarf-4",), ("-gz",), ("-flto",),
                                   ("-no-pie",)], ids=" ".join)
def test_inlined_cxx(site, program, flags):
    stack = hottest_stack(site, program("names/shapes.cpp", *flags))
    assert stack[-3:] == INLINED


def test_inlined_cxx_from_clang(site):
    site.run(need("clang++"), "-O2", "-g", "-o", "shapes",
             TESTS / "programs/names/shapes.cpp")
    assert hottest_stack(site, "./shapes")[-3:] == INLINED


def test_separate_debug_file(site, program):
    shutil.copy(program("names/shapes.cpp"), site.directory)
    site.run("objcopy", "--only-keep-debug", "shapes", "shapes.debug")
    site.run("objcopy", "--strip-all", "--add-gnu-debuglink=shapes.debug",
             "shapes")
    assert hottest_stack(site, "./shapes")[-3:] == INLINED


def test_stripped_function_is_one_entry_named_by_its_start(site, program):
    shutil.copy(program("names/shapes.cpp"), site.directory)
    symbols = site.run("nm", "shapes").stdout
    start = int(re.search(r"(\w+) . \w*measure", symbols)[1], 16)
    site.run("strip", "shapes")
    assert hottest_stack(site, "./shapes")[-1] == f"shapes+{start:#x}"


@pytest.mark.parametrize("flags", [("-O3",), ("-g0", "-fno-inline")],
                         ids=["inlined", "without DWARF"])
def test_fortran_module_procedure(site, program, flags):
    stack = hottest_stack(site, program("names/ocean.f90", *flags))
    assert stack[-1] == "ocean::advect"
