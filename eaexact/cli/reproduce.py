"""Write the tables and figures of both papers as CSV, LaTeX and pictures."""

import re
from argparse import ArgumentParser, Namespace
from pathlib import Path

from eaexact.cli.progress import say
from eaexact.display.writing import write_file
from eaexact.errors import InputError, UnknownWord
from eaexact.models.runs import MAX_RUNS
from eaexact.reports.papers import mahfoud, motoki
from eaexact.reports.papers.exhibits import DOCUMENT, Settings, document
from eaexact.values.reading import read_integer

EXHIBITS = mahfoud.EXHIBITS | motoki.EXHIBITS


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    default = Settings()
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"{', '.join(EXHIBITS)}, or the first words of some; by default all",
    )
    add("--out", required=True, type=Path, metavar="DIR", help="a folder, made if it is missing")
    add("--runs", default=default.runs, metavar="N", help="of each simulation; default %(default)s")
    add("--seed", default=default.seed, metavar="S", help="default %(default)s")
    add(
        "--largest",
        default=default.largest,
        metavar="N",
        help="Mahfoud's largest population; default %(default)s, which is most of the work",
    )


def run(args: Namespace) -> int:
    names = dict.fromkeys(name for word in args.names or [""] for name in _named(word))
    settings = Settings(
        read_integer(args.runs, "--runs", 2, MAX_RUNS),
        read_integer(args.seed, "--seed"),
        read_integer(args.largest, "--largest", mahfoud.MOST_CLASSES, mahfoud.SIZES[-1]),
    )
    if args.out.exists() and not args.out.is_dir():
        raise InputError(f"--out {args.out} is a file", "give a folder")
    args.out.mkdir(parents=True, exist_ok=True)
    write_file(args.out / DOCUMENT, document(EXHIBITS))
    for name in names:
        exhibit = EXHIBITS[name](settings)
        files = exhibit.write(args.out, name)
        say("\n  ".join([exhibit.title, *exhibit.notes[-1:], " ".join(files)]))
    say(f"The files are in {args.out}, where `pdflatex {DOCUMENT}` typesets them.")
    return 0


def _named(given: str) -> list[str]:
    """`motoki`, `mahfoud-table` and `Motoki.Figure5` all name some."""

    def words(name: str) -> list[str]:
        return re.findall(r"[^\W\d_]+|\d+", name.lower())

    found = [name for name in EXHIBITS if words(name)[: len(words(given))] == words(given)]
    if not found:
        raise UnknownWord("table or figure", given, EXHIBITS)
    return found
