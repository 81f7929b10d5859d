#pragma once

// The p-values of the MicrobiomeGWAS tool (Hua et al. 2022), as natural logarithms.

namespace composcan::stats {

// A saddle point on the first four cumulants; the normal tail for z <= 0.
[[nodiscard]] double log_skew_kurtosis_tail(double z, double skew, double kurtosis);

// The one-sided joint test of two p-values whose normal scores have the given correlation.
[[nodiscard]] double log_joint_tail(double log_p1, double log_p2, double correlation);

}  // namespace composcan::stats
