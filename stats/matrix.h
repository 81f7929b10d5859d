#pragma once

#include <Eigen/Core>

namespace composcan {

using Index = Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

}  // namespace composcan
