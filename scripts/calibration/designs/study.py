"""Simulates one study of a design, runs composcan on it with its defaults, and counts the small p-values."""

import re
import subprocess

import numpy as np
import pandas as pd
from genotype_files import write_genotypes
from people import People
from phenotypes import Phenotypes

LEVELS = (1e-3, 1e-4)
P_COLUMN = re.compile(r"p_value$|(?!hwe_).*_p($|\.)")


class Refused(Exception):
    pass


class Study:
    """Each of the methods in COMMANDS gives a row for each p-value column: its counts at the levels, and of all."""

    COMMANDS = ("gwas", "survival", "meta", "main_effect")

    def __init__(self, design, random, folder, variants):
        self.design, self.folder, self.variants = design, folder, variants
        self.people = People(design, random)
        self.phenotypes = Phenotypes(self.people, random)
        step = 2_000_000 // design.n
        blocks = (self.people.genotypes(min(step, variants - first)) for first in range(0, variants, step))
        self.genotypes = write_genotypes(folder / "genotypes", self.people, blocks, variants, design.contigs)
        self.write("covariates.tsv", self.phenotypes.covariates)
        # A column of text with very many values must be confirmed as categories.
        self.covariates = ["--covar", "covariates.tsv"] + ["--categorical", "batch"] * (design.batches > 1)
        self.write("composition.tsv", self.phenotypes.composition())
        self.write("clinical.tsv", self.phenotypes.outcomes())
        (folder / "tree.nwk").write_text(self.phenotypes.tree())

    def write(self, name, table):
        table.set_axis(self.people.ids).to_csv(self.folder / name, sep="\t", index_label="IID", float_format="%.6g")

    def composcan(self, *arguments):
        done = subprocess.run(
            ["composcan", *map(str, arguments), "--threads", "1"], cwd=self.folder, stderr=subprocess.PIPE, text=True
        )
        with open(self.folder / "log", "a") as log:
            log.write(done.stderr)
        if done.returncode != 0:
            raise Refused(done.stderr.strip().splitlines()[-1])

    def scan(self, out, *flags, composition="composition.tsv"):
        tree = ["--tree", "tree.nwk"] * self.design.has_tree
        self.composcan("gwas", *flags, "--composition", composition, *tree, *self.covariates, "--out", out)

    def counts(self, *command):
        self.composcan(*command, "--out", "rows.tsv")
        p = pd.read_csv(self.folder / "rows.tsv", sep="\t", usecols=P_COLUMN.match, dtype=float)
        return pd.DataFrame({level: (p <= level).sum() for level in (*LEVELS, 1)})

    def gwas(self):
        self.scan("gwas", *self.genotypes, "--effects", "--interaction", "group")
        return self.counts("merge", "gwas")

    def survival(self):
        self.composcan(
            "survival", "scan", *self.genotypes, "--clinical", "clinical.tsv", *self.covariates, "--out", "survival"
        )
        return self.counts("merge", "survival")

    def meta(self):
        cohorts = self.people.cohorts(max(40, self.phenotypes.n_columns + 25))
        for k, members in enumerate(cohorts):
            (self.folder / "keep.txt").write_text("\n".join(np.array(self.people.ids)[members]) + "\n")
            self.scan(f"cohort{k}", *self.genotypes, "--keep", "keep.txt", "--effects")
        return self.counts("meta", *(f"cohort{k}" for k in range(len(cohorts))))

    def main_effect(self):
        count = self.variants // 3
        composition, g = self.phenotypes.main_effect(count)
        self.write("moved.tsv", composition)
        causes = write_genotypes(self.folder / "causes", self.people, np.array_split(g, 20), count, 1)
        self.scan(
            "main", *causes, "--kinship-from", self.genotypes[1], "--interaction", "group", composition="moved.tsv"
        )
        return self.counts("merge", "main").loc[["interaction_p"]]
