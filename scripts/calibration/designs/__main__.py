"""False positives under study designs that are drawn at random. It fails if any column of p-values has too many.

Each design gets one study. Where a column seems over the limit, its command is judged on four more studies instead.
"""

import argparse
import ast
import dataclasses
import functools
import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from design import draw_design
from scipy.stats import poisson
from study import LEVELS, Refused, Study

LIMIT = 1.5  # times the level, at 0.001


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=int(os.environ.get("SEED", 1)))
    parser.add_argument("--designs", type=int, nargs="+", default=range(60), help="their numbers (default: 0 to 59)")
    parser.add_argument("--commands", nargs="+", choices=Study.COMMANDS, default=Study.COMMANDS)
    parser.add_argument("--set", nargs="+", default=[], metavar="FIELD=VALUE", help="fix fields of design.py")
    parser.add_argument("--studies", type=int, default=1, help="of each design, to begin with")
    parser.add_argument("--variants", type=int, default=45_000, help="in a study; 2/3 of that above 600 people")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    return parser.parse_args()


def pooled_counts(design, number, studies, commands, options):
    counts = {}
    for index in studies:
        with tempfile.TemporaryDirectory() as folder:
            variants = options.variants * (2 if design.n > 600 else 3) // 3
            study = Study(design, np.random.default_rng([options.seed, number, 1 + index]), Path(folder), variants)
            for command in commands:
                own = getattr(study, command)()
                counts[command] = own.add(counts[command], fill_value=0) if command in counts else own
    return counts


def ratios(counts, level=LEVELS[0]):
    return (counts[level] / (level * counts[1])).dropna()


def is_over_limit(counts, chance):
    return bool((poisson.sf(counts[LEVELS[0]] - 1, LIMIT * LEVELS[0] * counts[1]) < chance).any())


def judge(number, options):
    """The design's row, its counts by command, and whether it passes."""
    fixed = {name: ast.literal_eval(value) for name, value in (pair.split("=") for pair in options.set)}
    design = dataclasses.replace(draw_design(np.random.default_rng([options.seed, number, 0])), **fixed)
    try:
        counts = pooled_counts(design, number, range(options.studies), options.commands, options)
        suspects = [command for command, own in counts.items() if is_over_limit(own, chance=0.25)]
        if suspects:
            counts |= pooled_counts(design, number, range(options.studies, options.studies + 4), suspects, options)
    except Refused as refusal:
        return f"| {number} | {design.describe()} | **refused**: {refusal} |", {}, False
    failed = [command for command in suspects if is_over_limit(counts[command], chance=0.01)]
    cells = []
    for command, own in counts.items():
        worst = f"{ratios(own).max():.2f} {ratios(own).idxmax()}{' †' * (command in suspects)}"
        cells.append(f"**{worst}**" if command in failed else worst)
    return f"| {number} | {design.describe()} | {' | '.join(cells)} |", counts, not failed


def print_pooled(all_counts, commands):
    print("\n| command | column | all designs, at 0.001 / 1e-4 | worst design, at 0.001 |\n|---|---|---|---|")
    for command in commands:
        # The effects of all types and lineages count as one column.
        by_design = [own[command].groupby(lambda name: name.split(".")[0]).sum() for own in all_counts if own]
        for column in by_design[0].index if by_design else []:
            each = np.array([[ratios(own, level).get(column, np.nan) for level in LEVELS] for own in by_design])
            mean = np.nanmean(each, 0)
            print(f"| {command} | `{column}` | {mean[0]:.2f} / {mean[1]:.2f} | {np.nanmax(each[:, 0]):.2f} |")


def main():
    options = parse_arguments()
    print(f"| design | study | {' | '.join(options.commands)} |\n|---|---|{'---|' * len(options.commands)}")
    all_counts, n_failed = [], 0
    with multiprocessing.Pool(options.jobs) as pool:
        for row, counts, passed in pool.imap(functools.partial(judge, options=options), options.designs):
            print(row, flush=True)
            all_counts.append(counts)
            n_failed += not passed
    print_pooled(all_counts, options.commands)
    print(f"\n{n_failed} of {len(all_counts)} designs fail. † marks a command that was judged on four more studies.")
    return n_failed > 0


if __name__ == "__main__":
    sys.exit(main())
