#include <utility>

#include "stats/loops/lane_loops.h"
#include "stats/loops/vectors.h"

namespace composcan::stats {
namespace {

// Two vectors by kPanel rows make the eight independent sums that keep two multiply-add units busy.
constexpr std::size_t kAbreast = 2;

DosageSummary summarise(const float* dosages, std::size_t n) {
  double sums[kWidth] = {};
  double squares[kWidth] = {};
  Ints called{};
  Floats lowest = Floats{} + __builtin_inff();
  Floats highest = -lowest;
  constexpr std::size_t kRun = 512;
  for (std::size_t start = 0; start < n; start += kRun) {
    Floats run_sum{};
    Floats run_squares{};
    for_each_vector(dosages + start, smaller(kRun, n - start), [&](Floats x, std::size_t) {
      lowest = smaller(x, lowest);
      highest = larger(x, highest);
      called -= is_number(x);
      x = is_number(x) ? x : Floats{};
      run_sum += x;
      run_squares += x * x;
    });
    add_to(sums, run_sum);
    add_to(squares, run_squares);
  }
  DosageSummary summary{0, 0, 0, lowest[0], highest[0]};
  for (std::size_t k = 0; k < kWidth; ++k) {
    summary.sum += sums[k];
    summary.squares += squares[k];
    summary.n_called += called[k];
    summary.lowest = lowest[k] < summary.lowest ? lowest[k] : summary.lowest;
    summary.highest = highest[k] > summary.highest ? highest[k] : summary.highest;
  }
  summary.squares -= summary.sum * summary.sum / summary.n_called;
  return summary;
}

void centre(const float* dosages, std::size_t n, float centre, float* out) {
  for_each_vector(dosages, n, [=](Floats x, std::size_t i) { store(out + i, is_number(x) ? x - centre : Floats{}); });
}

template <std::size_t kFrom, std::size_t... kPlace>
Floats interleave(Floats a, Floats b, std::index_sequence<kPlace...>) {
  return __builtin_shufflevector(a, b, (kFrom + kPlace / 2 + kPlace % 2 * kWidth)...);
}

// log2(kWidth) perfect shuffles transpose a square.
void transpose(const float* rows, std::size_t n_padded, LaneRow* group) {
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    for (std::size_t i = 0; i < n_padded; i += kWidth) {
      Floats square[kWidth];
      for (std::size_t k = 0; k < kWidth; ++k) square[k] = load<Floats>(rows + (lane + k) * n_padded + i);
      for (std::size_t round = 1; round < kWidth; round *= 2) {
        Floats next[kWidth];
        for (std::size_t k = 0; k < kHalf; ++k) {
          next[2 * k] = interleave<0>(square[k], square[k + kHalf], std::make_index_sequence<kWidth>());
          next[2 * k + 1] = interleave<kHalf>(square[k], square[k + kHalf], std::make_index_sequence<kWidth>());
        }
        for (std::size_t k = 0; k < kWidth; ++k) square[k] = next[k];
      }
      for (std::size_t k = 0; k < kWidth; ++k) store(group[i + k].of + lane, square[k]);
    }
  }
}

// Keys of 16 bits sort several times as fast as floats. They span each lane's range in an even number of steps, so
// hard calls stay exact, and other dosages move the sums by about a millionth.
void sort(const Comparator* network, std::size_t n_comparators, const LaneRow* group, std::size_t n, LaneKeys* keys,
          LaneRow* sorted) {
  constexpr float kHalfRange = 32767;
  LaneRow middle;
  LaneRow step;
  for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
    auto lowest = load<Floats>(group[0].of + lane);
    Floats highest = lowest;
    for (std::size_t i = 1; i < n; ++i) {
      lowest = smaller(load<Floats>(group[i].of + lane), lowest);
      highest = larger(load<Floats>(group[i].of + lane), highest);
    }
    const Floats size = larger(highest - lowest, Floats{} + 1e-20F) / (2 * kHalfRange);
    const Floats scale = 1 / size;
    store(middle.of + lane, (lowest + highest) / 2);
    store(step.of + lane, size);
    for (std::size_t i = 0; i < n; ++i) {
      const Ints key = __builtin_convertvector((load<Floats>(group[i].of + lane) - lowest) * scale + 0.5F, Ints);
      store(keys[i].of + lane, __builtin_convertvector(key - static_cast<int>(kHalfRange), NarrowShorts));
    }
  }
  for (const Comparator* pair = network; pair != network + n_comparators; ++pair) {
    std::int16_t* low = keys[pair->low].of;
    std::int16_t* high = keys[pair->high].of;
    for (std::size_t lane = 0; lane < kLanes; lane += 2 * kWidth) {
      const auto a = load<Shorts>(low + lane);
      const auto b = load<Shorts>(high + lane);
      store(low + lane, a < b ? a : b);
      store(high + lane, a < b ? b : a);
    }
  }
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t lane = 0; lane < kLanes; ++lane)
      sorted[i].of[lane] = static_cast<float>(keys[i].of[lane]) * step.of[lane] + middle.of[lane];
  }
}

// For a value y, below_k sums (y - x)^k over smaller x, and above_k sums (z - y)^k over larger z. A triangle
// x < y < z adds (y - x)(z - y)(z - x) = (y - x)^2 (z - y) + (y - x)(z - y)^2 to the trace, in six orders.
void gap_sums_at(const LaneRow* sorted, std::size_t n_rows, std::size_t lane, PairSums* out) {
  // Three loops, so that each keeps its sums in 16 registers.
  const Doubles n = Doubles{} + static_cast<double>(n_rows);
  Doubles total1{}, total2{};
  for (std::size_t i = 0; i < n_rows; ++i) {
    const Doubles y = load_widened(sorted[i].of + lane);
    total1 += y;
    total2 += y * y;
  }
  Doubles s1{}, s3{}, r2{}, r3{}, m3{}, t3{}, p3{};
  Doubles before0{}, before1{}, before2{}, before_r{}, before_ry{};
  for (std::size_t i = 0; i < n_rows; ++i) {
    const Doubles y = load_widened(sorted[i].of + lane);
    const Doubles below1 = before0 * y - before1;
    const Doubles below2 = y * (below1 - before1) + before2;
    const Doubles balance = total1 - n * y;
    const Doubles above2 = total2 - y * (total1 + balance) - below2;
    s3 += y * (below2 - above2);  // |y - x|^3 = (y - x)^2 (y - x), split between its two ends
    t3 += below2 * (balance + below1) + below1 * above2;
    before0 += 1;
    before1 += y;
    before2 += y * y;
  }
  // A row of M sums to r = slope y + offset.
  Doubles slope = -n, offset = total1;
  for (std::size_t i = 0; i < n_rows; ++i) {
    const Doubles y = load_widened(sorted[i].of + lane);
    const Doubles r = slope * y + offset;
    r2 += r * r;
    r3 += r * r * r;
    m3 += r * y * y;
    p3 += r * (y * before_r - before_ry);
    slope += 2;
    offset -= 2 * y;
    before_r += r;
    before_ry += r * y;
  }
  s1 = before_r;
  m3 = n * m3 - 2 * total1 * before_ry + total2 * s1;
  const Doubles s2 = 2 * (n * total2 - total1 * total1);
  for (std::size_t k = 0; k < kHalf; ++k)
    out[lane + k] = {s1[k], s2[k], 2 * s3[k], r2[k], r3[k], m3[k], 6 * t3[k], 2 * p3[k]};
}

void gap_sums(const LaneRow* sorted, std::size_t n_rows, PairSums* out) {
  for (std::size_t lane = 0; lane < kLanes; lane += kHalf) gap_sums_at(sorted, n_rows, lane, out);
}

struct PanelSums {
  Floats of[kPanel][kAbreast];
};

// The inner loop of every product: sums[row] = sum_j panel[j][row] term(x_j, row), for kAbreast vectors of lanes.
template <class Term>
[[gnu::always_inline]] inline PanelSums sweep(const float* panel, const LaneRow* x, std::size_t n_columns,
                                              std::size_t lane, Term term) {
  PanelSums sums{};
  for (std::size_t j = 0; j < n_columns; ++j, panel += kPanel) {
    Floats x_j[kAbreast];
    for (std::size_t v = 0; v < kAbreast; ++v) x_j[v] = load<Floats>(x[j].of + lane + v * kWidth);
    for (std::size_t row = 0; row < kPanel; ++row) {
      for (std::size_t v = 0; v < kAbreast; ++v) sums.of[row][v] += panel[row] * term(x_j[v], row, v);
    }
  }
  return sums;
}

constexpr auto kItself = [](Floats x_j, std::size_t, std::size_t) { return x_j; };

void project(const float* panels, std::size_t n_panels, std::size_t n_padded, const LaneRow* groups,
             std::size_t n_groups, LaneTotals* out) {
  for (std::size_t k = 0; k < n_groups * n_panels * kPanel; ++k) out[k] = {};
  for (std::size_t first = 0; first < n_padded; first += kTile) {
    const std::size_t count = smaller(kTile, n_padded - first);
    for (std::size_t task = 0; task < n_groups * n_panels; ++task) {
      const float* panel = panels + (first * n_panels + task % n_panels * count) * kPanel;
      for (std::size_t lane = 0; lane < kLanes; lane += kAbreast * kWidth) {
        const PanelSums sums = sweep(panel, groups + task / n_panels * n_padded + first, count, lane, kItself);
        for (std::size_t row = 0; row < kPanel; ++row) {
          for (std::size_t v = 0; v < kAbreast; ++v)
            add_to(out[task * kPanel + row].of + lane + v * kWidth, sums.of[row][v]);
        }
      }
    }
  }
}

void add_squares(const LaneRow* group, std::size_t n_padded, LaneTotals* out) {
  for (std::size_t first = 0; first < n_padded; first += kSamplePadding) {
    for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
      Floats sum{};
      for (std::size_t i = first; i < first + kSamplePadding; ++i)
        sum += load<Floats>(group[i].of + lane) * load<Floats>(group[i].of + lane);
      add_to(out->of + lane, sum);
    }
  }
}

void subtract(const float* panels, std::size_t n_panels, std::size_t n_padded, const LaneTotals* coefficients,
              const LaneRow* group, LaneRow* rest, LaneTotals* squares_before, LaneTotals* squares_after) {
  *squares_before = *squares_after = {};
  for (std::size_t first = 0; first < n_padded; first += kTile) {
    const std::size_t count = smaller(kTile, n_padded - first);
    for (std::size_t panel = 0; panel < n_panels; ++panel, panels += count * kPanel) {
      const LaneRow* source = (panel == 0 ? group : rest) + first;
      for (std::size_t lane = 0; lane < kLanes; lane += kWidth) {
        Floats factors[kPanel];
        for (std::size_t row = 0; row < kPanel; ++row) {
          for (std::size_t k = 0; k < kWidth; ++k)
            factors[row][k] = static_cast<float>(coefficients[panel * kPanel + row].of[lane + k]);
        }
        for (std::size_t i = 0; i < count; ++i) {
          auto x = load<Floats>(source[i].of + lane);
          for (std::size_t row = 0; row < kPanel; ++row) x -= panels[i * kPanel + row] * factors[row];
          store(rest[first + i].of + lane, x);
        }
      }
    }
    add_squares(group + first, count, squares_before);
    add_squares(rest + first, count, squares_after);
  }
}

void normalise(const LaneTotals* squares, std::size_t count, LaneTotals* products, LaneTotals* scales) {
  LaneTotals factors;
  for (std::size_t lane = 0; lane < kLanes; ++lane) factors.of[lane] = 1 / __builtin_sqrt(squares->of[lane]);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t lane = 0; lane < kLanes; ++lane) products[k].of[lane] *= factors.of[lane];
  }
  *scales = factors;
}

void sum_squared_mixtures(const LaneTotals* x, const double* mixing, std::size_t n_rows, std::size_t n_columns,
                          LaneTotals* out) {
  constexpr std::size_t kVectors = kLanes / kHalf;
  Doubles squares[kVectors]{};
  for (std::size_t k = 0; k < n_columns; ++k, mixing += n_rows) {
    Doubles sums[kVectors]{};
    for (std::size_t j = 0; j < n_rows; ++j) {
      for (std::size_t v = 0; v < kVectors; ++v) sums[v] += mixing[j] * load<Doubles>(x[j].of + v * kHalf);
    }
    for (std::size_t v = 0; v < kVectors; ++v) squares[v] += sums[v] * sums[v];
  }
  for (std::size_t v = 0; v < kVectors; ++v) store(out->of + v * kHalf, squares[v]);
}

// Clenshaw's recurrence.
void sum_cauchy_terms(const LaneTotals* correlations, std::size_t count, const CauchySeries& series, CauchySums* out) {
  const double scale = 2 / (series.largest_correlation * series.largest_correlation);
  CauchySums sums{};
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t lane = 0; lane < kLanes; lane += kHalf) {
      const auto rho = load<Doubles>(correlations[k].of + lane);
      const Doubles size = rho < 0 ? -rho : rho;
      const Doubles x = scale * rho * rho - 1;
      Doubles last{};
      Doubles before{};
      for (std::size_t c = CauchySeries::kCoefficients - 1; c > 0; --c) {
        const Doubles next = 2 * x * last + (series.coefficients[c] - before);
        before = last;
        last = next;
      }
      Doubles term = (x * last + (series.coefficients[0] - before)) / size;
      term = term > series.lowest_term ? term : Doubles{} + series.lowest_term;
      store(sums.terms.of + lane,
            load<Doubles>(sums.terms.of + lane) + (size > series.largest_correlation ? Doubles{} : term));
      const auto largest = load<Doubles>(sums.largest.of + lane);
      store(sums.strongest.of + lane,
            size > largest ? Doubles{} + static_cast<double>(k) : load<Doubles>(sums.strongest.of + lane));
      store(sums.largest.of + lane, size > largest ? size : largest);
    }
  }
  *out = sums;
}

// One panel, whose own samples are x_i, against the columns x.
template <bool kMinima>
void add_panel(const float* panel, const LaneRow* x_i, const LaneRow* x, std::size_t n_columns, LaneTotals& out) {
  for (std::size_t lane = 0; lane < kLanes; lane += kAbreast * kWidth) {
    PanelSums own;
    for (std::size_t row = 0; row < kPanel; ++row) {
      for (std::size_t v = 0; v < kAbreast; ++v) own.of[row][v] = load<Floats>(x_i[row].of + lane + v * kWidth);
    }
    const PanelSums sums = sweep(panel, x, n_columns, lane, [&own](Floats x_j, std::size_t row, std::size_t v) {
      return kMinima ? smaller(x_j, own.of[row][v]) : x_j;
    });
    for (std::size_t v = 0; v < kAbreast; ++v) {
      Floats total{};
      for (std::size_t row = 0; row < kPanel; ++row)
        total += kMinima ? sums.of[row][v] : sums.of[row][v] * own.of[row][v];
      add_to(out.of + lane + v * kWidth, total);
    }
  }
}

// A tile stays in the second-level cache while every group passes it, and a group's columns in the first.
template <bool kMinima>
void sum_pairs(const float* triangle, std::size_t n_padded, const LaneRow* groups, std::size_t n_groups,
               LaneTotals* out) {
  for (std::size_t g = 0; g < n_groups; ++g) out[g] = {};
  for (std::size_t left = 0; left < n_padded; left += kTile) {
    for (std::size_t top = left; top < n_padded; top += kTile) {
      const float* tile = triangle;
      for (std::size_t g = 0; g < n_groups; ++g) {
        const LaneRow* x = groups + g * n_padded;
        triangle = tile;
        for (std::size_t i = top; i < smaller(top + kTile, n_padded); i += kPanel) {
          const std::size_t n_columns = smaller(kTile, i + kPanel - left);
          add_panel<kMinima>(triangle, x + i, x + left, n_columns, out[g]);
          triangle += n_columns * kPanel;
        }
      }
    }
  }
}

}  // namespace

template <>
const LaneLoops& compiled_for<LaneLoops, InstructionSet::COMPOSCAN_ISA>() {
  static constexpr LaneLoops kTable{summarise,
                                    centre,
                                    transpose,
                                    sort,
                                    gap_sums,
                                    project,
                                    subtract,
                                    normalise,
                                    sum_squared_mixtures,
                                    sum_cauchy_terms,
                                    sum_pairs<true>,
                                    sum_pairs<false>};
  return kTable;
}

}  // namespace composcan::stats
