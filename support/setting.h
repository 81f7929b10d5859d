#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace composcan {

struct NamedFile {
  std::string name;
  std::filesystem::path path;
};

// Binds a name to a variable. It is a flag, a key of a study file, and an entry in a run's record.
struct Setting {
  using Texts = std::vector<std::string>;  // separated by commas
  using Paths = std::vector<std::filesystem::path>;

  struct Rules {
    std::optional<std::array<double, 2>> within;
    std::vector<std::string> one_of;
    std::string needs;     // another setting
    std::string excludes;  // another setting
    bool may_name_file = false;
  };

  std::string name;
  // A path names an input.
  std::variant<bool*, int*, double*, std::optional<double>*, std::string*, Texts*, std::filesystem::path*, Paths*,
               std::vector<NamedFile>*>
      target;
  std::string help;  // empty if it is recorded, but follows from other flags
  Rules rules;

  [[nodiscard]] bool names_files() const {
    return std::holds_alternative<std::filesystem::path*>(target) || std::holds_alternative<Paths*>(target) ||
           std::holds_alternative<std::vector<NamedFile>*>(target);
  }
};

using SettingList = std::vector<Setting>;

}  // namespace composcan
