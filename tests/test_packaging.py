"""The packages, data files and extras in pyproject.toml match the source tree."""

import tomllib

from support.paths import ROOT

from fminimax.control import extras

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
BUILD = PYPROJECT["tool"]["setuptools"]


def folder_of(package):
    return ROOT / BUILD["package-dir"].get(package, package.replace(".", "/"))


def source_files():
    paths = (path for top in ("fminimax", "games") for path in (ROOT / top).rglob("*"))
    return {path.resolve() for path in paths if path.is_file() and "__pycache__" not in path.parts}


def test_the_listed_packages_are_the_folders_of_code():
    assert set(map(folder_of, BUILD["packages"])) == {path.parent for path in source_files() if path.suffix == ".py"}


def test_no_name_but_fminimax_is_claimed():
    assert {package.partition(".")[0] for package in BUILD["packages"]} == {"fminimax"}


def test_every_other_file_is_package_data():
    listed = {
        path
        for package, patterns in BUILD["package-data"].items()
        for pattern in patterns
        for path in folder_of(package).glob(pattern)
    }
    assert listed == {path for path in source_files() if path.suffix != ".py"}


def test_an_install_hint_names_what_its_extra_brings():
    declared = PYPROJECT["project"]["optional-dependencies"]
    assert {extra: tuple(declared[extra]) for extra in extras.REQUIREMENTS} == extras.REQUIREMENTS
