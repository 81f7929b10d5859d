"""Covariates, compositions and survival that depend on everything but the variants that are scanned."""

import numpy as np
import pandas as pd


class Phenotypes:
    def __init__(self, people, random):
        self.people, self.random = people, random
        design = self.design = people.design
        n, normal = design.n, random.standard_normal
        last_ancestry = people.ancestry[:, -1] * (people.ancestry.shape[1] > 1)

        # Batches follow ancestry in part, as sites do.
        group = (random.random(n) < design.group_share).astype(int)
        batch = np.argsort(np.argsort(random.uniform(0, 2) * last_ancestry + normal(n))) / n
        batch = (design.batches * batch ** random.uniform(1, 2)).astype(int)
        numeric = normal((n, design.numeric_covariates))
        numeric[:, ::3] = np.exp(numeric[:, ::3]) / 2
        self.covariates = pd.DataFrame({"group": group} | {f"x{k}": x for k, x in enumerate(numeric.T)})
        if design.batches > 1:
            self.covariates["batch"] = [f"b{b}" for b in batch]
        if design.ancestry_is_covariate:
            for k, share in enumerate(people.ancestry.T[1:]):
                self.covariates[f"ancestry{k}"] = share
        self.n_columns = self.covariates.shape[1] + design.batches

        # The last trait is the log hazard.
        traits = design.types + 1
        self.means = (
            np.c_[group, numeric] @ normal((1 + design.numeric_covariates, traits)) * random.uniform(0, 0.4)
            + normal((design.batches, traits))[batch] * random.uniform(0, 0.5)
            + people.ancestry @ normal((people.ancestry.shape[1], traits)) * design.ancestry_shift / 2**0.5
        )
        spread = (
            (1 + (design.ancestry_spread - 1) * last_ancestry)
            * design.group_spread**group
            * design.batch_spread ** random.random(design.batches)[batch]
            * (design.tail_degrees / random.chisquare(design.tail_degrees, n)) ** 0.5
        )
        spread[people.copies] = spread[people.originals]
        self.spread = (spread / np.median(spread))[:, None]
        self.shared, self.own = people.inherited_and_own(traits)
        loadings = (
            np.eye(design.types)
            + random.uniform(0, 0.6) * normal((design.types, 3)) @ normal((3, design.types)) / design.types**0.5
        )
        self.loadings = loadings / np.linalg.norm(loadings, axis=0) * random.uniform(0.3, 1.1, design.types)
        self.baseline = normal(design.types) * random.uniform(0.5, 1.8)

    def composition(self, log_folds=0):
        design, random = self.design, self.random
        latent = (self.means + self.spread * (self.shared + self.own))[:, :-1]
        shares = np.exp(self.baseline + latent @ self.loadings + log_folds)
        shares /= shares.sum(1, keepdims=True)
        if design.cells:
            shares = random.multinomial(
                (design.cells * np.exp(0.5 * random.standard_normal(design.n))).astype(int), shares
            )
        # A sample's commonest type is always seen.
        limits = [
            np.quantile(column, design.zeros * random.random() ** 2) if design.zeros else 0 for column in shares.T
        ]
        shares = shares * ((shares >= limits) | (shares == shares.max(1, keepdims=True)))
        if not design.cells:
            shares /= shares.sum(1, keepdims=True)
        return pd.DataFrame(shares, columns=[f"type{k}" for k in range(design.types)])

    def tree(self):
        nodes = [f"type{k}" for k in range(self.design.types)]
        while len(nodes) > 2:
            self.random.shuffle(nodes)
            size = min(self.random.integers(2, 5), len(nodes) - 1)
            nodes[:size] = [f"({','.join(node + ':1' for node in nodes[:size])})lineage{len(nodes)}"]
        return f"({nodes[0]}:1,{nodes[1]}:1);\n"

    def outcomes(self):
        design, random, people = self.design, self.random, self.people
        frailty = random.uniform(0, 1) * (self.shared + self.own)[:, -1]
        time = random.exponential(size=design.n) / np.exp(self.means[:, -1] + frailty)
        end = random.uniform(0.2, 1, design.n)
        for values in (time, end):
            values[people.copies] = values[people.originals]
        end *= np.quantile(time / end, min(design.event_share, 1))
        ranks = np.unique(np.minimum(time, end), return_inverse=True)[1]
        return pd.DataFrame({"time": 1 + ranks * design.distinct_times // design.n, "event": (time <= end).astype(int)})

    def main_effect(self, count):
        """A composition in which one variant multiplies some types alike in both groups, and genotypes for it.

        They are drawn anew from their distribution given the abundances, so each could be that variant.
        """
        design, random = self.design, self.random
        f = np.clip(self.people.population_frequencies(1) @ self.people.ancestry.T, 0.1, 0.9)[0]
        cause = random.binomial(2, f)
        folds = np.zeros(design.types)
        moved = random.choice(design.types, min(design.main_effect_types, design.types - 1), replace=False)
        folds[moved] = random.standard_normal(len(moved))
        latent_folds = np.linalg.solve(self.loadings.T, folds)
        size = (design.main_effect_chi2 / (design.n * np.mean(2 * f * (1 - f)))) ** 0.5 / np.linalg.norm(latent_folds)
        folds, latent_folds = size * folds, size * latent_folds

        # Genes and home count as noise here, so these genotypes do not run in families.
        seen = (self.shared + self.own)[:, :-1] + cause[:, None] * latent_folds / self.spread
        logs = np.stack([-((seen - g * latent_folds / self.spread) ** 2).sum(1) / 2 for g in range(3)])
        chances = np.exp(logs - logs.max(0)) * np.stack([(1 - f) ** 2, 2 * f * (1 - f), f**2])
        bars = np.cumsum(chances, 0) / chances.sum(0)
        u = random.random((count, design.n), np.float32)
        return self.composition(cause[:, None] * folds), (u > bars[0]).view(np.uint8) + (u > bars[1])
