# Up to half a million samples: time and memory, alone. The log's last line splits the scan from its set-up.
for samples in 50000 200000 500000; do
  study bed "$samples" 6000 --signals 1
  repeats=1 alone "$samples samples, .bed" "$(ours --bfile "$dir/genotypes")"
  tail -1 log | sed 's/^/  /'
done
mv out run
repeats=1 alone "  hits" "composcan hits run --threads $threads"
repeats=1 alone "  report" "composcan report run --threads $threads --out out/report.html"
repeats=1 alone "  survival cox" "composcan survival cox --composition $dir/composition.tsv --clinical $dir/clinical.tsv --threads $threads"
rm -r run

study bed 100000 12000 --signals 1 --related 0.3
repeats=1 alone "100000 samples, 30% in families" "$(ours --bfile "$dir/genotypes")"
tail -2 log | sed 's/^/  /'
