#include "stats/survival/svm.h"

#include <mutex>
#include <numeric>

#include <libsvm/svm.h>

#include "stats/composition/distances.h"
#include "support/resources.h"

namespace composcan::stats {

// libsvm's precomputed form: a row starts with its own number from 1, and ends with the index -1.
struct SvmFold::TrainingRows {
  std::vector<svm_node> nodes;
  std::vector<svm_node*> starts;
};

SvmFold::SvmFold(const Matrix& features, Split split) : split_(std::move(split)), rows_(new TrainingRows) {
  static std::once_flag silenced;
  std::call_once(silenced, [] { svm_set_print_string_function([](const char*) {}); });

  const int n = static_cast<int>(split_.training.size());
  const Matrix deviations = centred_columns(select_rows(features, split_.training));
  Vector scales(features.cols());
  for (Index k = 0; k < scales.size(); ++k) {
    const double* column = deviations.col(k).data();
    const double sd = std::sqrt(std::inner_product(column, column + n, column, 0.0)) / std::sqrt(n - 1);
    scales[k] = sd > 1e-12 ? 1 / sd : 0;
  }
  const Matrix kernel =
      (euclidean_distances(scaled_columns(features, scales)).array().square() / -static_cast<double>(features.cols()))
          .exp();
  test_kernel_ = select_block(kernel, split_.test, split_.training);
  rows_->nodes.reserve(static_cast<std::size_t>(n) * (n + 2));
  for (int i = 0; i < n; ++i) {
    rows_->starts.push_back(&rows_->nodes.emplace_back(svm_node{0, i + 1.0}));
    for (int j = 0; j < n; ++j) rows_->nodes.push_back({j + 1, kernel(split_.training[j], split_.training[i])});
    rows_->nodes.push_back({-1, 0});
  }
}

SvmFold::SvmFold(SvmFold&&) noexcept = default;
SvmFold::~SvmFold() = default;

Vector SvmFold::decisions(std::span<const int> labels, double tolerance) const {
  std::vector<double> y;
  for (const Index sample : split_.training) y.push_back(labels[sample]);
  const svm_problem problem{static_cast<int>(y.size()), y.data(), rows_->starts.data()};
  const svm_parameter parameters{
      .svm_type = C_SVC, .kernel_type = PRECOMPUTED, .cache_size = 100, .eps = tolerance, .C = 1, .shrinking = 1};
  const std::unique_ptr<svm_model, void (*)(svm_model*)> model(svm_train(&problem, &parameters),
                                                               [](svm_model* m) { svm_free_and_destroy_model(&m); });

  const double sign = model->label[0] == 1 ? 1 : -1;  // libsvm's positive side is the label that it met first
  if (model->nr_class < 2) return Vector::Constant(test_kernel_.rows(), sign);
  Vector sums = Vector::Constant(test_kernel_.rows(), -model->rho[0]);
  for (int k = 0; k < model->l; ++k) sums += model->sv_coef[0][k] * test_kernel_.col(model->sv_indices[k] - 1);
  return sign * sums;
}

Index SvmFold::count_correct(std::span<const int> labels) const {
  const Vector sides = decisions(labels);
  Index correct = 0;
  for (Index i = 0; i < sides.size(); ++i) correct += (sides[i] > 0) == (labels[split_.test[i]] == 1) ? 1 : 0;
  return correct;
}

SvmTest cross_validated_svm(const Matrix& features, const std::vector<int>& labels, const PermutationOptions& options) {
  const Index n = features.rows();
  const Index n_folds = std::min<Index>(10, n);
  require_memory(static_cast<double>(sizeof(svm_node) * n * n * n_folds), fmt::format("An SVM on {} samples", n));
  std::vector<SvmFold> folds;
  for (Index fold = 0; fold < n_folds; ++fold) {
    Split split;
    for (Index i = 0; i < n; ++i) (i % n_folds == fold ? split.test : split.training).push_back(i);
    folds.emplace_back(features, std::move(split));
  }
  const auto accuracy = [&](const std::vector<int>& given) {
    Index correct = 0;
    for (const SvmFold& fold : folds) correct += fold.count_correct(given);
    return static_cast<double>(correct) / static_cast<double>(n);
  };
  const auto shuffled_accuracy = [&](std::span<const int> arrangement) {
    std::vector<int> moved;
    for (const int source : arrangement) moved.push_back(labels[source]);
    return accuracy(moved);
  };
  return {accuracy(labels), permutation_test(free_blocks(labels), one_at_a_time(shuffled_accuracy), options)};
}

}  // namespace composcan::stats
