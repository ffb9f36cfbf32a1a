"""Run the benchmarks, one process at a time, and print a Markdown table.

A missed target is a row of the table. The status is 1 only if a job fails: a wrong answer, an error or a cap.
"""

import platform
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import psutil
from bench import Bench, Failed
from jobs import JOBS, LONG, NAMED, SHORT

from fminimax.control import machine
from fminimax.control.memory import in_bytes

DATA = Path(__file__).resolve().parents[3] / "shared" / "data" / "connect4" / "7x6"
FOLDER = click.Path(file_okay=False, path_type=Path)


def print_row(*cells):
    click.echo(f"| {' | '.join(' '.join(cell.replace('|', '/').split()) for cell in cells)} |")


def setting():
    processor = platform.processor() or platform.machine()
    if (described := Path("/proc/cpuinfo")).exists():
        names = (line.partition(":")[2] for line in described.read_text().splitlines() if "model name" in line)
        processor = next(names, processor).strip()
    return (
        f"{processor}, {machine.cores()} cores, {in_bytes(psutil.virtual_memory().total)}; "
        f"Python {platform.python_version()}, Numba {version('numba')}."
    )


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(JOBS)), metavar="[NAME]...")
@click.option("--list", "listing", is_flag=True, help="Describe the jobs.")
@click.option("--all", "everything", is_flag=True, help="Run the long jobs too.")
@click.option("--quick", is_flag=True, help="Try the jobs at tiny sizes, and judge no target.")
@click.option("--data", type=FOLDER, default=DATA, help="The folder of Pons's Test_L2_R2 and Test_L1_R2.")
@click.option("--scratch", type=click.Path(exists=True, file_okay=False), help="Where to put temporary files.")
@click.option("--release", type=FOLDER, help="A checkout of the last release, for the jobs that compare with it.")
def main(names, listing, everything, quick, data, scratch, release):
    if listing:
        for name, job in JOBS.items():
            remark = {SHORT: "", LONG: " (long)", NAMED: " (only when named)"}[job.length]
            click.echo(f"{name:<14}{job.rows.__doc__}{remark}")
        return
    lengths = {SHORT, LONG} if everything else set() if names else {SHORT}
    chosen = dict.fromkeys([*names, *(name for name, job in JOBS.items() if job.length in lengths)])
    click.echo(setting() + (" Tiny sizes: these figures mean nothing.\n" if quick else "\n"))
    print_row("Job", "Measured", "Figure", "Target", "Result", "Compiling", "Detail")
    print_row(*["---"] * 7)
    failed = False
    with TemporaryDirectory(prefix="fminimax-bench-", dir=scratch) as folder:
        bench = Bench(Path(folder).resolve(), data.resolve(), quick, release and release.resolve())
        for name in chosen:
            try:
                for row in JOBS[name].rows(bench):
                    result = "" if row.met is None or quick else "met" if row.met else "**missed**"
                    compiling = f"{row.compiling:.1f} s" if row.compiling else ""
                    print_row(name, row.what, row.figure, row.target, result, compiling, row.detail)
            except Failed as failure:
                failed = True
                print_row(name, "", "", "", "**failed**", "", str(failure))
    sys.exit(failed)


if __name__ == "__main__":
    main()
