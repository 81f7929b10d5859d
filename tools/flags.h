#pragma once

// Declares a command's flags. CLI11 stays behind this class, as it takes long to compile.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "support/log.h"
#include "support/setting.h"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace composcan::tools {

inline constexpr int kMostThreads = 1024;

class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag required();
  Flag within(double lowest, double highest);
  Flag one_of(const std::vector<std::string>& choices);
  Flag comma_separated();
  Flag needs(const std::string& other_flag);
  Flag excludes(const std::string& other_flag);

  // The value names a file. A command refuses to write to one of its own inputs.
  Flag input();
  Flag output();
  Flag picture();

 private:
  CLI::Option* option_;
};

class Flags {
 public:
  explicit Flags(CLI::App& app) : app_(&app) {}

  // A subcommand, with --threads. The example ends its help.
  [[nodiscard]] Flags command(const std::string& name, const std::string& summary, const std::string& example);

  // Heads the flags that follow in the help.
  void section(const std::string& title);

  // A name without dashes is positional, and a bool is a switch. The target's value is the default, and it must outlive
  // the action.
  template <class T>
  Flag add(const std::string& name, T& target, const std::string& help);
  // Returns the first.
  Flag add(const SettingList& settings);
  Flag add(const std::string& title, const SettingList& settings);

  Flag add_seed(std::uint64_t& seed);

  void on_run(std::function<void(Log&)> action);
  [[nodiscard]] bool given(const std::string& name) const;

 private:
  CLI::App* app_;
};

// Sets the declared flags from a study file's keys, and returns those keys. Paths in it are relative to the file.
std::set<std::string> read_flags_from_file(const std::filesystem::path& study,
                                           const std::function<void(Flags&)>& declare);

// Parses the arguments (without the program's name), runs the command and returns the exit status.
[[nodiscard]] int run_command_line(std::vector<std::string> arguments, const std::function<void(Flags&)>& declare);

}  // namespace composcan::tools
