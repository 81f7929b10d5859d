#!/usr/bin/env bash
# Fuzzes our parsers under the address and undefined-behaviour sanitizers. Findings land in build-fuzz/.
#
#   scripts/fuzz.sh [SECONDS [PARSER...]]     default: 600 seconds for each of the parsers below
set -euo pipefail
source "$(dirname "$0")/setup.sh"
seconds=${1:-600}
parsers=("${@:2}")
((${#parsers[@]})) || parsers=(bgen vcf bed pgen biom newick table shard)

install_packages build test sanitize
[[ -x $composcan ]] || build_project
cmake -S "$root" -B "$root/build-fuzz" -G Ninja --log-level=WARNING -DCMAKE_CXX_COMPILER=clang++-16 \
  -DCOMPOSCAN_SANITIZE=fuzzer-no-link,address,undefined
cmake --build "$root/build-fuzz" --target "${parsers[@]/#/fuzz_}"
cd "$root/build-fuzz"

# Small sound files to start from.
seed_corpora() {
  mkdir -p corpus/{bgen,vcf,bed,pgen,biom,newick,table,shard}
  "$composcan" simulate --out seed --samples 8 --variants 3 --missing-rate 0.2 --format bgen
  "$composcan" simulate --out seed --samples 8 --variants 3 --missing-rate 0.2
  cp seed/genotypes.bgen corpus/bgen/
  # One uncompressed variant of one sample, so that mutations reach the probabilities.
  printf '\x1f\0\0\0\x14\0\0\0\1\0\0\0\1\0\0\0bgen\x08\0\0\x80\x0b\0\0\0\1\0\0\0\1\0a\0\0\0\0\1\0X\1\0\0\0\3\0\1\0\0\0A\1\0\0\0C\1\0\0\0G\x0e\0\0\0\1\0\0\0\3\0\2\2\2\0\4\1\2\3' >corpus/bgen/plain
  for field in GT DS HDS GP GT,FORMAT/DS; do
    bcftools annotate -x "^FORMAT/$field" seed/genotypes.vcf.gz | sed '2,${/^##/d}' >"corpus/vcf/${field//\//}"
  done
  gzip -dc seed/genotypes.vcf.gz | sed '2,${/^##/d}' >corpus/vcf/minimac
  "$composcan" simulate --out seed --samples 9 --variants 3 --missing-rate 0.2 --format bed
  (cat seed/genotypes.fam && printf '\f' && cat seed/genotypes.bim && printf '\f' && cat seed/genotypes.bed) >corpus/bed/three
  plink2 --dummy 40 6 0.1 dosage-freq=0.3 phase-freq=0.5 --seed 1 --out seed/dosages >&2
  plink2 --dummy 70 12 0.02 --seed 1 --out seed/calls >&2
  printf '##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT\ta\tb\tc\n1\t5\t.\tA\tC,G,T\t.\t.\tR2=1\tGT\t0/2\t2|3\t1/1\n' >seed/alleles.vcf
  plink2 --vcf seed/alleles.vcf --out seed/alleles >&2
  for name in dosages calls alleles; do
    (cat seed/$name.psam && printf '\f' && cat seed/$name.pvar && printf '\f' && cat seed/$name.pgen) >corpus/pgen/$name
  done
  printf '#OTU ID\ta\tb\ttaxonomy\nu\t1\t0\tk__A; p__B\nv\t2\t5\tk__A; p__C\n' >seed/taxa.tsv
  mkdir -p seed/uuid/data && touch seed/uuid/metadata.yaml
  for form in json hdf5; do
    biom convert -i seed/taxa.tsv -o corpus/biom/$form --to-$form --table-type 'OTU table' --process-obs-metadata taxonomy
    cp corpus/biom/$form seed/uuid/data/table && (cd seed && zip -qr ../corpus/biom/$form.qza uuid)
  done
  zstd -q corpus/biom/json
  (printf r && cat seed/taxa.tsv) >corpus/table/taxonomy
  printf 'rclade_name\ta\tb\nk__A\t9\t9\nk__A|p__B\t4\t1\nk__A|p__C\t5\t8\n' >corpus/table/nested
  printf 't"","donor","type"\n"1","a","T"\n"2","a","T"\n"3","b","B"\n' >corpus/table/cells
  cp "$root/configs/lm22.nwk" corpus/newick/
  printf "('a b':1,[c](d,'e''f')g:2e-1);" >corpus/newick/quoted
  printf 'c"","T cells",B,RMSE\r\n"1",0.5,0.5,1\r\n"2",0.1,0.9,1\r\n' >corpus/table/composition
  printf 'cVar1;Var2;Freq\na;x;1\na;y;2,5\nb;x;3\nb;y;4\n' >corpus/table/long
  printf 'd\ta\tb\tc\na\t0\t1\t2\nb\t1\t0\t3\nc\t2\t3\t0\n' >corpus/table/square
  printf 'd3\na\nb 1\nc 2 3\n' >corpus/table/phylip
  printf 'lFID IID\nf a\n' >corpus/table/list
  printf 'sCHROM GENPOS ID ALLELE0 ALLELE1 TEST LOG10P\n1 5 1:5 A C ADD 2\n' >corpus/table/regenie
  "$composcan" gwas --vcf seed/genotypes.vcf.gz --composition seed/composition.tsv --mac 0 --max-missing 1 --out seed/run --overwrite
  (printf m && "$composcan" merge seed/run --out -) >corpus/shard/merged
  printf 'r1\t9\tA\tC\t0.5\t9\t1\tx\t0.1\n2\t5\tA\tC\t0.5\t9\t1\ty\t0.1\n' >corpus/shard/rows
  TMPDIR=$PWD/seed tests/fuzz_shard corpus/shard/rows
  (printf j && cat "$(ls -t seed/composcan-fuzz-*/run/shards/job.0001.json | head -1)") >corpus/shard/manifest
}
[[ -e corpus/shard/manifest ]] || { cmake --build . --target fuzz_shard && seed_corpora 2>seed.log; }

TMPDIR=$(mktemp -d -p /dev/shm)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT
printf '%s\n' "${parsers[@]}" | xargs -P "${JOBS:-$(nproc)}" -I {} sh -c \
  "tests/fuzz_{} corpus/{} -max_total_time=$seconds -max_len=\$([ {} = biom ] && echo 65536 || echo 4096) -timeout=10 -malloc_limit_mb=600 -artifact_prefix={}- >{}.log 2>&1;
   status=\$?; echo {}: \$(grep -E '^Done|^SUMMARY' {}.log); exit \$status"
