"""The people of a study: their ancestry, families and genotypes."""

import numpy as np


class People:
    """Each of the first `n` founders stands in the study, unless a child or a duplicate takes the place."""

    def __init__(self, design, random):
        self.design, self.random = design, random
        n = design.n
        self.ids = [f"P{i:05d}" for i in random.permutation(n)]
        self.family = np.arange(n)
        children, fathers, mothers = [], [], []
        start, founders = 0, list(range(n))  # for each founder, the person whose ancestry they have
        while start + 2 <= design.related * n:
            members = range(start, min(start + random.integers(2, design.largest_family + 1), n))
            self.family[members] = start
            # The father is in the study in a third of the families.
            has_father = random.random() < 1 / 3
            founders += [start] * (1 if has_father else 2)
            for child in members[has_father:]:
                children.append(child)
                fathers.append(start if has_father else len(founders) - 2)
                mothers.append(len(founders) - 1)
            start = members.stop
        self.children, self.fathers, self.mothers = (np.array(x, int) for x in (children, fathers, mothers))
        self.copies = np.arange(n - round(design.duplicated * n), n)
        self.originals = random.choice(n - len(self.copies), len(self.copies), replace=False)
        self.family[self.copies] = self.family[self.originals]

        sizes = np.array(design.population_sizes)
        shares = random.dirichlet(design.mixing * sizes, n) if design.mixing else random.multinomial(1, sizes, n)
        self.ancestry = shares[self.family].astype(np.float32)
        self.founder_ancestry = self.ancestry[founders]

    def population_frequencies(self, count):
        """Variants by populations, after Balding and Nichols."""
        f = 0.04 + 0.46 * self.random.random((count, 1)) ** self.design.rarity
        f = np.where(self.random.random((count, 1)) < 0.8, f, 1 - f)
        populations = self.ancestry.shape[1]
        if populations == 1:
            return f.astype(np.float32)
        scale = 1 / self.design.fst - 1
        return self.random.beta(scale * f, scale * (1 - f), (count, populations)).astype(np.float32)

    def coins(self, chances, shape):
        return np.frombuffer(self.random.bytes(2 * shape[0] * shape[1]), np.uint16).reshape(shape) < 65536 * chances

    def genotypes(self, count):
        """Variants by people, all inherited independently."""
        frequencies = self.population_frequencies(count) @ self.founder_ancestry.T
        first, second = (self.coins(frequencies, frequencies.shape).view(np.uint8) for _ in range(2))
        if self.design.inbreeding:
            second = np.where(self.coins(self.design.inbreeding, first.shape), first, second)
        g = (first + second)[:, : self.design.n]
        shape = (count, len(self.children))
        g[:, self.children] = sum(
            np.where(self.coins(0.5, shape), first[:, parents], second[:, parents])
            for parents in (self.fathers, self.mothers)
        )
        g[:, self.copies] = g[:, self.originals]
        return g

    def inherited_and_own(self, traits):
        """Two parts of each person's traits that together have a variance of 1: from genes and home, and the rest."""
        design, normal = self.design, self.random.standard_normal
        genes = normal((len(self.founder_ancestry), traits))
        genes[self.children] = (genes[self.fathers] + genes[self.mothers]) / 2 + genes[self.children] * 0.5**0.5
        shared = (
            design.heritability**0.5 * genes[: design.n]
            + design.home**0.5 * normal((design.n, traits))[self.family]
        )
        own = (1 - design.heritability - design.home) ** 0.5 * normal((design.n, traits))
        # A duplicate is the same sample measured again.
        shared[self.copies] = shared[self.originals] + 0.95 * own[self.originals]
        own[self.copies] *= 0.3
        return shared, own

    def cohorts(self, smallest):
        """Groups of unequal size, which no family straddles. A large study lends 2,000 of its people."""
        n = self.design.n
        taken = min(n, 2000)
        count = max(2, min(self.design.cohorts, taken // smallest))
        ends = np.cumsum(smallest + (taken - count * smallest) * self.random.dirichlet([0.7] * count))
        order = np.argsort(self.random.permutation(n)[self.family], kind="stable")
        place = np.empty(n, int)
        place[order] = np.arange(n)
        cohort = np.searchsorted(ends, place[self.family], side="right")
        return [np.flatnonzero(cohort == k) for k in range(count)]
