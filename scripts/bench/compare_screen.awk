# Reads a screened table pasted beside its --no-screen twin, and prints how far they differ.
function abs(x) { return x < 0 ? -x : x }
NR == 1 { half = NF / 2; for (i = 1; i <= half; i++) { is_p[i] = $i ~ /^p_value$|_p($|\.)/; is_z[i] = $i ~ /^distance_z/ }; next }
{
  notable = same = 0
  for (i = 1; i <= half; i++) {
    same += $i == $(i + half)
    if (is_p[i] && ($i < 0.01 || $(i + half) < 0.01)) notable = 1
    if (is_p[i] && $i != $(i + half) && abs($i / $(i + half) - 1) > worst_p) worst_p = abs($i / $(i + half) - 1)
    if (is_z[i] && abs($i - $(i + half)) > worst_z) worst_z = abs($i - $(i + half))
  }
  n_notable += notable; n_exact += same == half; n_wrong += notable && same < half
}
END { printf "%d variants, %.1f%% exact; %d with p < 0.01, of which %d differ; elsewhere Z within %.4f and p within %.1f%%\n",
        NR - 1, 100 * n_exact / (NR - 1), n_notable, n_wrong, worst_z, 100 * worst_p }
