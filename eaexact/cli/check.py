"""Judge what another implementation did or computed against the vectors of `eaexact vectors`."""

from argparse import ArgumentParser, Namespace

from eaexact.cli import output
from eaexact.display.table import Table
from eaexact.testing.checking import check_vectors
from eaexact.testing.failures import as_typed
from eaexact.testing.statistics import FALSE_ALARM


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("vectors", metavar="VECTORS", help="the file that `eaexact vectors` wrote")
    parser.add_argument(
        "observed",
        nargs="+",
        metavar="OBSERVED",
        help="CSV or JSON, with the columns case,outcome,count or case,value",
    )
    parser.add_argument("--all", action="store_true", help="fail unless every case is observed")
    parser.add_argument(
        "--tolerance", default="1e-9", metavar="E", help="relative, for computed decimals: 1e-9"
    )
    parser.add_argument(
        "--false-alarm",
        type=float,
        default=FALSE_ALARM,
        metavar="P",
        help="the most that a right implementation fails with: 1e-9",
    )
    output.add_output(parser)


def run(args: Namespace) -> int:
    result = check_vectors(
        args.vectors,
        *args.observed,
        every_case=args.all,
        tolerance=args.tolerance,
        false_alarm=args.false_alarm,
    )
    rows = [(c.case, c.verdict, c.amount, _rounded(c.detectable), c.fault) for c in result.checks]
    columns = ("case", "verdict", "observed", "detectable", "fault")
    table = Table(columns, rows, notes=str(result).splitlines())
    variants = {
        operator: {
            "name": variant.name,
            "reference": as_typed(variant.reference),
            **variant.options,
        }
        for operator, variant in result.variants.items()
    }
    document = {"passed": result.passed, "checks": table.records(), "unobserved": result.unobserved}
    output.show(args, [table], document | {"variants": variants})
    return 0 if result.passed else 1


def _rounded(error: float | None) -> float | None:
    return None if error is None else float(f"{error:.2g}")
