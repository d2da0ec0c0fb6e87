"""An installation works wherever it is put, and however it got there."""

import re
import shutil

import pytest

from harness import ROOT, mpirun, need

COMMANDS = ["", "report", "diff", "merge", "list", "doctor"]


def assert_profiles_the_example(site, program, hpcprof):
    example = program("../../contrib/examples/particles.c", "-lm",
                      mpi="openmpi")
    run = site.run(*mpirun(2), hpcprof, example)
    assert "pair_energy" in run.stderr
    assert site.json()["job"]["mpi_source"] == "intercepted"


def build_and_install(site, source, *settings):
    site.run("cmake", "-S", source, "-B", "build", "-DHPCPROF_TESTS=OFF",
             "-DHPCPROF_WERROR=ON", *settings)
    site.run("cmake", "--build", "build", "--parallel", "2", timeout=600)
    site.run("cmake", "--install", "build", "--prefix", "prefix")
    shutil.rmtree(site.directory / "build")
    return site.directory / "prefix"


def test_moved_and_through_a_symbolic_link(site, program):
    moved = site.directory / "another place"
    shutil.copytree(site.prefix, moved, symlinks=True)
    (site.directory / "link").symlink_to(moved / "bin" / "hpcprof")
    assert_profiles_the_example(site, program, "./link")


def test_from_the_debian_package(site, program, build):
    need("dpkg-shlibdeps")
    site.run("cpack", "--config", build / "CPackConfig.cmake", timeout=180)
    (package,) = site.directory.glob("*.deb")
    (tarball,) = site.directory.glob("*.tar.gz")
    assert "/bin/hpcprof\n" in site.run("tar", "-tf", tarball).stdout
    assert "libdw" in site.run("dpkg-deb", "-f", package, "Depends").stdout
    site.run("dpkg-deb", "-x", package, "root")
    assert_profiles_the_example(site, program, "root/usr/bin/hpcprof")


def test_from_a_clone_with_clang(site, program):
    if not (ROOT / ".git").exists():
        pytest.skip("the source is not a git checkout")
    site.run(need("git"), "clone", f"file://{ROOT}", "source")
    prefix = build_and_install(site, "source", "-DCMAKE_BUILD_TYPE=None",
                               f"-DCMAKE_C_COMPILER={need('clang')}")
    shutil.rmtree(site.directory / "source")
    assert_profiles_the_example(site, program, prefix / "bin" / "hpcprof")


@pytest.mark.long
def test_without_optional_libraries_and_under_another_name(site, program):
    optional = ["HWLOC", "PMIX", "UNWIND", "PFM", "MPI"]
    prefix = build_and_install(
        site, ROOT, "-DHPCPROF_COMMAND_NAME=jobprof",
        *(f"-DHPCPROF_WITH_{name}=OFF" for name in optional))
    example = program("../../contrib/examples/particles.c", "-lm",
                      mpi="openmpi")
    run = site.run(*mpirun(2), prefix / "bin" / "jobprof", example)
    assert "pair_energy" in run.stderr and "jobprof report" in run.stderr
    assert site.json()["job"]["mpi_source"] == "estimated"


def bash_completions(site, *words):
    script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
              '_hpcprof hpcprof "${@: -1}" "${@: -2:1}"; '
              'echo "${COMPREPLY[@]}"')
    return site.run(
        "bash", "-c", script, "bash",
        site.prefix / "share/bash-completion/completions/hpcprof", "hpcprof",
        *words).stdout.split()


def zsh_completions(site, *words):
    script = ('_arguments() { print -rl -- "$@" }; compadd() { }; '
              'words=(hpcprof "${@:2}"); CURRENT=$#words; source "$1"')
    specs = site.run(need("zsh"), "-fc", script, "zsh",
                     site.prefix / "share/zsh/site-functions/_hpcprof", *words)
    return re.findall(r"^\*?(--[a-z-]+)\[", specs.stdout, re.M)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_manual_and_completions_agree(site, command):
    words = command.split()
    option = re.compile(r"^ +(?:-\w, )?(--[a-z-]+)(?: [A-Z]| {2}|$| \w)", re.M)
    helped = re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)",
                        site.run(site.hpcprof, *words, "--help").stdout, re.M)
    page = site.run(need("man"), "--warnings", "-M", site.prefix / "share/man",
                    "-".join(["hpcprof", *words]), env={"MANWIDTH": "400"})
    assert "--help" in helped and page.stderr == ""
    assert option.findall(page.stdout) == helped
    assert bash_completions(site, *words, "--") == helped
    assert zsh_completions(site, *words, "--") == helped


def test_bash_completes_commands_and_values(site):
    assert bash_completions(site, "d") == ["diff", "doctor"]
    assert bash_completions(site, "report", "--view", "m") == ["mpi", "matrix"]


def test_modulefile_puts_the_command_on_the_path(site):
    script = 'eval "$("$1" bash load hpcprof)"; command -v hpcprof'
    found = site.run("bash", "-c", script, "bash", need("modulecmd"), env={
        "MODULEPATH": str(site.prefix / "share/modulefiles")})
    assert found.stdout.strip() == site.hpcprof
