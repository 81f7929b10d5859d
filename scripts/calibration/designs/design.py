"""A whole study design, drawn at random."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Design:
    n: int
    # Ancestry: each person's shares of the populations are Dirichlet(mixing x sizes), or all in one if mixing is 0.
    population_sizes: tuple
    mixing: float
    fst: float
    ancestry_shift: float  # of the log abundances and the log hazard, in standard deviations
    ancestry_spread: float  # how many times as much the last population varies
    ancestry_is_covariate: bool
    inbreeding: float
    # Relatives
    related: float  # the share of people in families
    largest_family: int
    duplicated: float
    heritability: float
    home: float  # the share of variance that a family has in common beyond its genes
    # Covariates, besides two groups for the interaction
    numeric_covariates: int
    batches: int
    batch_spread: float
    group_share: float
    group_spread: float
    # Composition
    types: int
    has_tree: bool
    cells: int  # the median count of a sample; 0 for exact shares
    zeros: float  # the largest share of samples in which a type is too rare to be seen
    tail_degrees: float  # of Student's t
    # Survival
    event_share: float
    distinct_times: int
    # Genotypes
    rarity: float  # 1 gives even allele frequencies, and more crowds them at the scan's lowest
    missing: float
    imputed: bool
    contigs: int
    contig_prefix: str
    # The variant whose main effect the interaction test must not mistake
    main_effect_chi2: float
    main_effect_types: int
    cohorts: int  # for meta, at most

    def describe(self):
        populations = len(self.population_sizes)
        kind = "admixed" if self.mixing else "separate"
        parts = [
            f"{self.n} people",
            populations > 1 and f"{populations} {kind} ancestries (Fst {self.fst:.2g})",
            self.related and f"{self.related:.0%} related",
            self.duplicated and f"{self.duplicated:.0%} duplicated",
            self.batches > 1 and f"{self.batches} batches",
            f"{self.types} types",
            self.zeros and f"up to {self.zeros:.0%} zeros",
            self.cells and f"{self.cells} cells",
            f"{self.event_share:.0%} events",
            self.imputed and "imputed",
            f"{self.contigs} {'scaffolds' if self.contig_prefix == 'scaffold_' else 'chromosomes'}",
        ]
        return ", ".join(part for part in parts if part)


def draw_design(random):
    def chance(p):
        return bool(random.random() < p)

    def between(low, high):
        return float(np.exp(random.uniform(np.log(low), np.log(high))))

    def sometimes(p, low, high, otherwise=0):
        return between(low, high) if chance(p) else otherwise

    # Between these two ranges of size, a study with relatives takes minutes.
    n = int(between(10_200, 12_000) if chance(0.03) else between(100, 1500))
    populations = int(random.choice([1, 2, 3], p=[0.35, 0.45, 0.2]))
    contig_prefix, contigs = [("", 22), ("chr", int(random.integers(1, 20))), ("scaffold_", int(between(40, 3000)))][
        random.choice(3, p=[0.5, 0.25, 0.25])
    ]
    return Design(
        n=n,
        population_sizes=tuple(sorted(random.dirichlet([3] * populations).tolist(), reverse=True)),
        mixing=sometimes(0.5, 0.5, 4),
        fst=between(0.005, 0.15),
        ancestry_shift=sometimes(0.8, 0.1, 1.5),
        ancestry_spread=sometimes(0.6, 0.4, 2.5, otherwise=1),
        ancestry_is_covariate=chance(0.25),
        inbreeding=sometimes(0.15, 0.01, 0.2),
        related=sometimes(0.45, 0.03, 0.9),
        largest_family=int(random.integers(2, 7)),
        duplicated=sometimes(0.2, 0.005, 0.08),
        heritability=random.uniform(0, 0.6),
        home=random.uniform(0, 0.15),
        numeric_covariates=int(random.integers(0, min(12, n // 20) + 1)),
        batches=int(sometimes(0.5, 2, min(n // 8, 100), otherwise=1)),
        batch_spread=sometimes(0.4, 1.1, 2, otherwise=1),
        group_share=random.uniform(0.2, 0.5),
        group_spread=sometimes(0.7, 0.4, 2.5, otherwise=1),
        types=int(between(4, 40)),
        has_tree=chance(0.6),
        cells=int(sometimes(0.35, 200, 20_000)),
        zeros=sometimes(0.4, 0.1, 0.9),
        tail_degrees=between(4, 100),
        event_share=max(between(0.05, 1), 30 / n),
        distinct_times=int(sometimes(0.3, 5, 100, otherwise=n)),
        rarity=between(1, 12),
        missing=sometimes(0.3, 0.002, 0.05),
        imputed=chance(0.25),
        contigs=contigs,
        contig_prefix=contig_prefix,
        main_effect_chi2=between(5, min(300, n / 7)),
        main_effect_types=int(between(1, 6)),
        cohorts=int(between(2, 9)),
    )
