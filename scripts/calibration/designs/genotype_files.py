"""Writes genotypes as a .bed or, with the errors of imputation, as a BGEN."""

import struct

import numpy as np


def write_genotypes(stem, people, blocks, count, contigs):
    """`blocks` gives `count` variants in all, as variants by people. Returns the flag and the name to scan them by."""
    design = people.design
    ends = np.cumsum(np.sort(people.random.dirichlet([6 if contigs < 30 else 1.5] * contigs))[::-1])
    numbers = np.minimum(np.searchsorted(ends, np.arange(count) / count, side="right") + 1, contigs)
    variants = [(f"{design.contig_prefix}{number}", f"v{k}", 1000 * (k + 1)) for k, number in enumerate(numbers)]
    return (write_bgen if design.imputed else write_bed)(stem, people, blocks, variants)


def write_bed(stem, people, blocks, variants):
    n = people.design.n
    stem.with_suffix(".fam").write_text("".join(f"0 {name} 0 0 0 -9\n" for name in people.ids))
    stem.with_suffix(".bim").write_text(
        "".join(f"{contig} {name} 0 {position} A G\n" for contig, name, position in variants)
    )
    with open(stem.with_suffix(".bed"), "wb") as bed:
        bed.write(b"\x6c\x1b\x01")
        for g in blocks:
            codes = np.zeros((len(g), -(-n // 4) * 4), np.uint8)
            codes[:, :n] = 3 - g - (g >> 1)
            if people.design.missing:
                codes[:, :n][people.coins(people.design.missing, g.shape)] = 1
            four = codes.view(np.uint32)
            bed.write((four | four >> 6 | four >> 12 | four >> 18).astype(np.uint8).tobytes())
    return "--bfile", stem


def write_bgen(stem, people, blocks, variants):
    def text(value):
        return struct.pack("<H", len(value)) + value.encode()

    n = people.design.n
    names = b"".join(map(text, people.ids))
    samples = struct.pack("<II", 8 + len(names), n) + names
    alleles = struct.pack("<HIcIc", 2, 1, b"G", 1, b"A")
    ploidies = struct.pack("<IIHBB", 10 + 3 * n, n, 2, 2, 2) + b"\2" * n + b"\0\10"
    described = iter(variants)
    with open(stem.with_suffix(".bgen"), "wb") as bgen:
        bgen.write(
            struct.pack("<IIII4sI", 20 + len(samples), 20, len(variants), n, b"bgen", 2 << 2 | 1 << 31) + samples
        )
        for g in blocks:
            # Each call lies some way from the truth towards the variant's mean.
            doubt = people.random.random(g.shape, np.float32) * people.random.random((len(g), 1), np.float32)
            doubt[:, people.copies] = doubt[:, people.originals]
            dosages = g + doubt * (g.mean(1, keepdims=True, dtype=np.float32) - g)
            steps = np.rint(255 * dosages).astype(np.int16)
            chances = np.stack([np.maximum(255 - steps, 0), 255 - np.abs(steps - 255)], 2).astype(np.uint8)
            for row, (contig, name, position) in zip(chances, described):
                bgen.write(text("") + text(name) + text(contig) + struct.pack("<I", position) + alleles + ploidies)
                bgen.write(row.tobytes())
    return "--bgen", stem.with_suffix(".bgen")
