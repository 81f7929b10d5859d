#pragma once

#include <string>
#include <vector>

#include <Eigen/Core>

namespace composcan {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

struct NamedColumns {
  std::vector<std::string> names;
  Matrix values;
};

}  // namespace composcan
